/* Draws a rolling floor in each fog of old_fog.c, and writes the RGBA pixels to standard output.
 * The arguments are the context (compatibility, core or es) and the shaders' #version line. */
#include "platform.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FOGSHADE_IMPLEMENTATION /* after a first inclusion, as with a precompiled header */
#ifndef FIXED_FUNCTION
#include "fogshade.h"
#endif

/* The cells are small because drivers find radial distance only at vertices. */
enum { SIZE = 96, CELLS = 128, VERTICES = 6 * CELLS * CELLS, PER_VERTEX_STEP = 8 };

static GLfloat vertices[VERTICES][4]; /* the place in eye space, and the fog coordinate */

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

static void open_context(const char *kind) {
    int is_es = !strcmp(kind, "es");
    EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLint plain[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    require(eglInitialize(display, NULL, NULL), "eglInitialize");
    eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    EGLContext context = eglCreateContext(display, NULL, NULL, strcmp(kind, "core") ? plain : core);
    require(context && eglMakeCurrent(display, NULL, NULL, context), "a context");
#ifdef load
    load();
#endif
    GLuint texture, framebuffer;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, SIZE, SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glViewport(0, 0, SIZE, SIZE);
}

static void load_floor(void) {
    static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    for (int at = 0; at < VERTICES; at++) {
        float across = (float)(at / 6 % CELLS + corners[at % 6][0]) / CELLS * 2 - 1;
        float along = (float)(at / 6 / CELLS + corners[at % 6][1]) / CELLS, depth = 1 + 24 * along;
        vertices[at][0] = across * depth;
        vertices[at][1] = (1.8f * along - 1 + 0.05f * sinf(6 * across)) * depth;
        vertices[at][2] = -depth;
        vertices[at][3] = 8 + 7 * across;
    }
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
}

#ifdef FIXED_FUNCTION

static void prepare(const char *version) {
    (void)version;
    glMatrixMode(GL_PROJECTION);
    glFrustum(-0.5, 0.5, -0.5, 0.5, 0.5, 50.5);
    glColor4f(0.9f, 0.8f, 0.1f, 0.6f);
    glVertexPointer(3, GL_FLOAT, sizeof vertices[0], NULL);
    glFogCoordPointer(GL_FLOAT, sizeof vertices[0], (void *)(3 * sizeof(GLfloat)));
    glEnableClientState(GL_VERTEX_ARRAY);
}

static void before_drawing(int step) {
    (step == PER_VERTEX_STEP ? glEnableClientState : glDisableClientState)(GL_FOG_COORD_ARRAY);
}

#else

static const char *const vertex_code =
    "#if __VERSION__ < 130\n#define in attribute\n#endif\n"
    "in vec4 vertex;\n"
    "void main() {\n"
    "    gl_Position = vec4(vertex.xy, -1.02 * vertex.z - 1.01, -vertex.z);\n"
    "    FOG;\n"
    "}\n";
static const char *const fragment_code =
    "#ifdef GL_ES\nprecision mediump float;\n#endif\n"
    "#if __VERSION__ < 130\n#define pixel gl_FragColor\n#else\nout vec4 pixel;\n#endif\n"
    "void main() { pixel = fog_fragment(vec4(0.9, 0.8, 0.1, 0.6)); }\n";

static GLuint plain_program, coord_program;

static void attach(GLuint program, GLenum stage, const char *const sources[4]) {
    GLuint shader = glCreateShader(stage);
    GLint compiled;
    char log[2000];
    glShaderSource(shader, 4, sources, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    require(compiled, log);
    glAttachShader(program, shader);
}

static GLuint build(const char *version, const char *call) {
    const char *vertex[] = {version, fogshade_vertex_glsl(), call, vertex_code};
    const char *fragment[] = {version, fogshade_fragment_glsl(), "", fragment_code};
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, vertex);
    attach(program, GL_FRAGMENT_SHADER, fragment);
    glBindAttribLocation(program, 0, "vertex");
    glLinkProgram(program);
    return program;
}

static void prepare(const char *version) {
#ifndef WITH_ES2
    GLuint array;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
#endif
    plain_program = build(version, "#define FOG fog_vertex(vertex.xyz)\n");
    coord_program = build(version, "#define FOG fog_vertex(vertex.xyz, vertex.w)\n");
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
}

static void before_drawing(int step) {
    glUseProgram(step == PER_VERTEX_STEP ? coord_program : plain_program);
    fogshade_upload(plain_program);
    fogshade_upload(coord_program);
}

#endif

int main(int count, char **arguments) {
    static unsigned char pixels[SIZE * SIZE * 4];
    require(count == 3, "two arguments");
    open_context(arguments[1]);
    load_floor();
    prepare(arguments[2]);
    glScissor(4, 0, SIZE, SIZE); /* shows in the picture only if glEnable reaches the driver */
    for (int step = 0; next_fog(step); step++) {
        glDisable(GL_SCISSOR_TEST);
        glClear(GL_COLOR_BUFFER_BIT);
        glEnable(GL_SCISSOR_TEST);
        before_drawing(step);
        glDrawArrays(GL_TRIANGLES, 0, VERTICES);
        glReadPixels(0, 0, SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        require(glGetError() == GL_NO_ERROR, "no OpenGL error");
        fwrite(pixels, 1, sizeof pixels, stdout);
    }
    return 0;
}
