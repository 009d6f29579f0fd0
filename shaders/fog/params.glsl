const int FOG_OFF = 0;
const int FOG_LINEAR = 1;
const int FOG_EXP = 2;
const int FOG_EXP2 = 3;
const int FOG_SMOOTHSTEP = 4;

const int FOG_PLANAR = 0;
const int FOG_RADIAL = 1;
const int FOG_CYLINDRICAL = 2;
const int FOG_SIGNED = 3;
const int FOG_COORD = 4;
const int FOG_WINDOW_Z = 5;
const int FOG_CLIP_W = 6;

const float FOG_FAR = 1e30;  // stands in for infinity, since 0 * inf is NaN
const float FOG_SKY = 1e15;  // the sky's distance: beyond any scene, yet safe to square
const float FOG_TINY = 1e-30;  // keeps a divisor from zero

struct FogParams {
    vec3 color;
    vec3 cue_color;  // replaces the surface colour
    vec3 up;  // the world's up axis, in eye space
    vec3 sun_direction;  // toward the sun, in eye space, of unit length
    vec3 sun_color;
    float density;  // per scene unit
    float start;  // clear air up to here
    float end;  // pure fog from here
    float offset;  // fog begins this far along the ray
    float max_opacity;  // 0..1
    float eye_height;  // the camera's world y
    float height_falloff;  // per scene unit
    float height_base;  // the world y at which the air has its full density
    float sun_exponent;
    float index;  // added to a colour index in pure fog
    int mode;  // FOG_OFF to FOG_SMOOTHSTEP
    int distance;  // FOG_PLANAR to FOG_CLIP_W
};
