/* One of the ways in which a program comes by OpenGL. */
#if defined(WITH_GLAD)
#include <glad/gl.h>
#define load() gladLoadGL(eglGetProcAddress)
#elif defined(WITH_GLEW)
#define GLEW_NO_GLU
#include <GL/glew.h>
#define load() (glewExperimental = GL_TRUE, glewInit()) /* which fails on GLX, after loading OpenGL */
#elif defined(WITH_ES2)
#include <GLES2/gl2.h>
#elif defined(WITH_ES3)
#include <GLES3/gl3.h>
#elif defined(WITH_CORE)
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#else
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#endif

#ifndef FIXED_FUNCTION
#include "fogshade.h"
#endif

#ifdef __cplusplus
extern "C"
#endif
int next_fog(int step);
