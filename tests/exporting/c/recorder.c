/* The header over an OpenGL that only records what reaches it. */
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char calls[1 << 16], taken[1 << 16];
static char names[32][100];
static int name_count;
static GLuint in_use;
GLenum driver_error;

static void record(const char *format, ...) {
    size_t used = strlen(calls);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(calls + used, sizeof calls - used, format, arguments);
    va_end(arguments);
}

const char *take_calls(void) {
    strcpy(taken, calls);
    calls[0] = 0;
    return taken;
}

void glEnable(GLenum cap) { record("glEnable %u\n", cap); }
void glDisable(GLenum cap) { record("glDisable %u\n", cap); }
GLboolean glIsEnabled(GLenum cap) { record("glIsEnabled %u\n", cap); return GL_TRUE; }
void glHint(GLenum target, GLenum mode) { record("glHint %u %u\n", target, mode); }
void glGetBooleanv(GLenum pname, GLboolean *data) { record("glGetBooleanv %u\n", pname); *data = 7; }
void glGetFloatv(GLenum pname, GLfloat *data) { record("glGetFloatv %u\n", pname); *data = 7; }
void glGetDoublev(GLenum pname, GLdouble *data) { record("glGetDoublev %u\n", pname); *data = 7; }
void glUseProgram(GLuint program) { record("glUseProgram %u\n", in_use = program); }
void glUniform1i(GLint at, GLint value) { record("%s %d\n", names[at], value); }
void glUniform1f(GLint at, GLfloat value) { record("%s %.9g\n", names[at], value); }

void glUniform3fv(GLint at, GLsizei count, const GLfloat *v) {
    for (; count--; v += 3) record("%s %.9g %.9g %.9g\n", names[at], v[0], v[1], v[2]);
}

void glGetIntegerv(GLenum pname, GLint *data) {
    record("glGetIntegerv %u\n", pname);
    *data = pname == GL_CURRENT_PROGRAM ? (GLint)in_use : 7;
}

GLenum glGetError(void) {
    GLenum error = driver_error;
    driver_error = GL_NO_ERROR;
    return error;
}

GLint glGetUniformLocation(GLuint program, const GLchar *name) {
    record("glGetUniformLocation %u\n", program);
    for (int at = 0; at < name_count; at++) {
        if (!strcmp(names[at], name)) return at;
    }
    strcpy(names[name_count], name);
    return name_count++;
}

void push_the_rest(GLbitfield mask) { record("push %u\n", mask); }
void pop_the_rest(void) { record("pop\n"); }

#define FOGSHADE_IMPLEMENTATION
#include "fogshade.h"

static FogshadeUniforms programs[2];
static FogshadeState second_context;

void locate(int which, GLuint program) { programs[which] = fogshade_locate(program); }
void update(int which) { fogshade_update(&programs[which]); }
void use_context(int is_second) { fogshade_make_current(is_second ? &second_context : NULL); }
