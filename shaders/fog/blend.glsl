// sRGB to linear light. IEC 61966-2-1.
vec3 fog_decode(vec3 encoded) {
    vec3 knee = vec3(0.04045, 0.04045, 0.04045);
    vec3 curve = pow((max(encoded, knee) + 0.055) / 1.055, vec3(2.4, 2.4, 2.4));
    return mix(encoded / 12.92, curve, step(knee, encoded));
}

// Linear light to sRGB.
vec3 fog_encode(vec3 light) {
    vec3 knee = vec3(0.0031308, 0.0031308, 0.0031308);
    vec3 curve = 1.055 * pow(max(light, knee), vec3(1.0, 1.0, 1.0) / 2.4) - 0.055;
    return mix(light * 12.92, curve, step(knee, light));
}

// Keeps the share f of the surface colour, and takes the rest from the goal.
vec3 fog_mix(vec3 goal, vec3 surface, float f) {
    if (FOG_IN_LINEAR_LIGHT) {
        vec3 light = mix(fog_decode(goal), fog_decode(surface), f);
        return fog_encode(light);
    }
    return mix(goal, surface, f);
}

// What a surface fades to.
vec3 fog_goal(vec3 haze, float alpha) {
    if (FOG_ADDITIVE) {
        // Black, which adds nothing. What lies behind has its own fog already.
        return vec3(0.0, 0.0, 0.0);
    }
    if (FOG_MULTIPLY) {
        // White, which multiplies by one. What lies behind has its own fog already.
        return vec3(1.0, 1.0, 1.0);
    }
    if (FOG_PREMULTIPLIED) {
        // The fog colour, premultiplied as the surface is.
        return haze * alpha;
    }
    return haze;
}

// The colour that the fog starts from.
vec3 fog_surface(FogParams fog, vec4 color) {
    if (FOG_HAS_CUE_COLOR) {
        return fog.cue_color;
    }
    return color.rgb;
}

// Fogs a colour by the factor f. Alpha is left alone.
vec4 fog_blend(FogParams fog, vec4 color, float f) {
    return vec4(fog_mix(fog_goal(fog.color, color.a), fog_surface(fog, color), f), color.a);
}

// The fog colour toward a point in eye space, with the glow around the sun.
vec3 fog_haze(FogParams fog, vec3 eye) {
    if (FOG_HAS_SUN) {
        float facing = dot(eye, fog.sun_direction) / max(length(eye), FOG_TINY);
        if (facing > 0.0) {
            return fog.color + fog.sun_color * pow(facing, fog.sun_exponent);
        }
    }
    return fog.color;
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
