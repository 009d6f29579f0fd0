// Stage 4, the blend of those two colours by f.

// Keeps the share f of the surface colour, and takes the rest from the goal.
vec3 fog_mix(vec3 goal, vec3 surface, float f) {
    if (FOG_IN_LINEAR_LIGHT) {
        vec3 light = mix(fog_decode(goal), fog_decode(surface), f);
        return fog_encode(light);
    }
    return mix(goal, surface, f);
}

// Fogs a colour by the factor f. Alpha is left alone.
vec4 fog_blend(FogParams fog, vec4 color, float f) {
    return vec4(fog_mix(fog_goal(fog.color, color.a), fog_surface(fog, color), f), color.a);
}

// Fogs a colour seen at a point in eye space.
vec4 fog_blend_at(FogParams fog, vec4 color, float f, vec3 eye) {
    if (FOG_HAS_SUN) {
        vec3 goal = fog_goal(fog_haze(fog, eye), color.a);
        return vec4(fog_mix(goal, fog_surface(fog, color), f), color.a);
    }
    return fog_blend(fog, color, f);
}

// Colour-index fog is an addition. OpenGL 2.1, section 3.10.
float fog_index(FogParams fog, float index, float f) {
    return index + (1.0 - f) * fog.index;
}
