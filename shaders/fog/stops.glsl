// How far d has come from one stop to the next, in 0..1. Two stops at one distance make a step.
float fog_passed(float d, float before, float after) {
    return 1.0 - clamp((after - d) / max(after - before, FOG_TINY), 0.0, 1.0);
}

// Straight lines between the table's points, flat beyond its ends.
float fog_table(FogParams fog, float d) {
    float f = fog.table[0].y;
    for (int i = 1; i < FOG_POINT_COUNT; i++) {
        f = mix(f, fog.table[i].y, fog_passed(d, fog.table[i - 1].x, fog.table[i].x));
    }
    return f;
}

// The fog colour for a surface at distance d.
vec3 fog_gradient(FogParams fog, float d) {
    vec3 color = fog.gradient[0].rgb;
    for (int i = 1; i < FOG_STOP_COUNT; i++) {
        color = mix(color, fog.gradient[i].rgb, fog_passed(d, fog.gradient[i - 1].w, fog.gradient[i].w));
    }
    return color;
}
