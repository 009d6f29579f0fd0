/* Old glFog calls in OpenGL ES 3: a floor in linear, exp and exp2 fog. It needs no window.
 *
 *     fogshade export c -o fogshade.h
 *     cc -I. demos/glfog_in_es.c -lEGL -lGLESv2 -o glfog && ./glfog > fog.ppm
 */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <stdio.h>

#define FOGSHADE_IMPLEMENTATION
#include "fogshade.h"

enum { SIDE = 240, WIDTH = 3 * SIDE };

/* As it was written for OpenGL 1.1. */
static void set_fog(GLint mode) {
    static const GLfloat color[4] = {0.7f, 0.75f, 0.8f, 1.0f};
    glClearColor(color[0], color[1], color[2], color[3]);
    glEnable(GL_FOG);
    glFogi(GL_FOG_MODE, mode);
    glFogfv(GL_FOG_COLOR, color);
    glFogf(GL_FOG_DENSITY, 0.15f);
    glFogf(GL_FOG_START, 2.0f);
    glFogf(GL_FOG_END, 14.0f);
}

static const char *const vertex_code =
    "out vec2 ground;\n"
    "void main() {\n"
    "    ground = vec2(gl_VertexID % 2 * 200 - 100, gl_VertexID / 2 * -99 - 1);\n"
    "    vec3 eye = vec3(ground.x, -1.0, ground.y);\n"
    "    gl_Position = vec4(eye.xy, 0.0, -eye.z);\n"
    "    fog_vertex(eye);\n"
    "}\n";

static const char *const fragment_code =
    "precision highp float;\n"
    "in vec2 ground;\n"
    "out vec4 pixel;\n"
    "void main() {\n"
    "    float is_light = mod(floor(ground.x) + floor(ground.y), 2.0);\n"
    "    pixel = fog_fragment(vec4(0.15 + 0.55 * is_light, 0.1 + 0.3 * is_light, 0.0, 1.0));\n"
    "}\n";

static void attach(GLuint program, GLenum stage, const char *fog, const char *code) {
    const char *sources[] = {"#version 300 es\n", fog, code};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, sources, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static int open_context(void) {
    const EGLint kind[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RED_SIZE, 8, EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, WIDTH, EGL_HEIGHT, SIDE, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLConfig config;
    EGLint found;
    if (!eglInitialize(display, NULL, NULL) || !eglChooseConfig(display, kind, &config, 1, &found) || !found) return 0;
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    return eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, NULL, version));
}

int main(void) {
    static const GLint modes[] = {GL_LINEAR, GL_EXP, GL_EXP2};
    static unsigned char pixels[SIDE][WIDTH][4];
    if (!open_context()) {
        fputs("EGL gave no OpenGL ES 3 context.\n", stderr);
        return 1;
    }
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, fogshade_vertex_glsl(), vertex_code);
    attach(program, GL_FRAGMENT_SHADER, fogshade_fragment_glsl(), fragment_code);
    glLinkProgram(program);
    glUseProgram(program);

    for (int panel = 0; panel < 3; panel++) {
        set_fog(modes[panel]);
        if (panel == 0) glClear(GL_COLOR_BUFFER_BIT);
        glViewport(panel * SIDE, 0, SIDE, SIDE);
        fogshade_upload(program);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }

    glReadPixels(0, 0, WIDTH, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    printf("P6 %d %d 255\n", WIDTH, SIDE);
    for (int y = SIDE - 1; y >= 0; y--) {
        for (int x = 0; x < WIDTH; x++) fwrite(pixels[y][x], 1, 3, stdout);
    }
    return glGetError() != GL_NO_ERROR;
}
