/* The old program's fog, the same for the driver's glFog and for the header. Each step builds on the last. */
#include "platform.h"

/* Returns 0 after the last step. */
int next_fog(int step) {
    static const GLfloat blue[4] = {0.2f, 0.4f, 1.5f, 0.0f};
    static const GLint orange[4] = {2147483647, 1073741824, 255, 0};
    void (*set_float)(GLenum, GLfloat) = glFogf; /* as an engine's table of pointers would */
    switch (step) {
    case 0: break;
    case 1: glEnable(GL_FOG); break;
    case 2: set_float(GL_FOG_DENSITY, 0.08f); glFogfv(GL_FOG_COLOR, blue); break;
    case 3: glFogi(GL_FOG_MODE, GL_EXP2); glHint(GL_FOG_HINT, GL_FASTEST); break;
    case 4: glFogf(GL_FOG_MODE, GL_LINEAR); glFogi(GL_FOG_START, 3); glFogf(GL_FOG_END, 14.5f); break;
    case 5: glPushAttrib(GL_FOG_BIT); glFogiv(GL_FOG_COLOR, orange); break;
    case 6: glFogi(GL_FOG_DISTANCE_MODE_NV, GL_EYE_RADIAL_NV); break;
    case 7: glFogi(GL_FOG_COORDINATE_SOURCE_EXT, GL_FOG_COORDINATE_EXT); glFogCoordf(7); break;
    case 8: break; /* picture.c gives each vertex a coordinate */
    case 9: /* Mesa 22's glPopAttrib fails to restore these two */
        glFogi(GL_FOG_COORD_SRC, GL_FRAGMENT_DEPTH);
        glFogi(GL_FOG_DISTANCE_MODE_NV, GL_EYE_PLANE_ABSOLUTE_NV);
        glPopAttrib();
        break;
    case 10: glFogf(GL_FOG_START, 20); glFogf(GL_FOG_END, 4); break;
    case 11: glDisable(GL_FOG); break;
    default: return 0;
    }
    return 1;
}
