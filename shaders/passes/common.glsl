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

// A colour on its way into a framebuffer. Drivers disagree on 0.5 * 255, so whole levels are chosen here.
vec4 stored(vec4 color) {
#if LEVELS && SOFTWARE
    return color + (ROUNDING - 0.5) / float(LEVELS);  // it rounds to the nearest level, so only ties need help
#elif LEVELS
    return floor(color * float(LEVELS) + ROUNDING) * (1.0 / float(LEVELS));
#else
    return color;
#endif
}
