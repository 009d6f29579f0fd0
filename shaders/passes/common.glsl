uniform FogParams fog;

#if MULTISAMPLED
#define CENTROID centroid  // or a partly covered pixel would take values from outside its triangle
#else
#define CENTROID
#endif
#if FLAT
#define SHADING flat
#else
#define SHADING CENTROID
#endif

#if DITHER
uniform vec2 u_corner;  // of a tile, in the picture's pixels
#define stored(color) rounded(fog_dither(color, gl_FragCoord.xy + u_corner))
#else
#define stored(color) rounded(color)
#endif

// A colour on its way into a framebuffer. Drivers disagree on 0.5 * 255, so whole levels are chosen here.
vec4 rounded(vec4 color) {
#if LEVELS && SOFTWARE
    return color + (ROUNDING - 0.5) / float(LEVELS);  // it rounds to the nearest level, so only ties need help
#elif LEVELS
    return floor(color * float(LEVELS) + ROUNDING) * (1.0 / float(LEVELS));
#else
    return color;
#endif
}
