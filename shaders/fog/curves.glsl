// f = (end - d) / (end - start). OpenGL 2.1, section 3.10.
float fog_linear(FogParams fog, float d) {
    float span = fog.end - fog.start;
    if (span == 0.0) {
        // A step: clear before it, fog from there on.
        return 1.0 - step(fog.end, d);
    }
    // Subtracting first keeps a narrow range exact far from the eye.
    return clamp((fog.end - d) / span, 0.0, 1.0);
}

// f = exp(-density * d). OpenGL 2.1, section 3.10.
float fog_exp(FogParams fog, float d) {
    // A negative distance would give f above 1.
    return exp(-fog.density * clamp(d, 0.0, FOG_FAR));
}

// f = exp(-(density * d)^2). OpenGL 2.1, section 3.10.
float fog_exp2(FogParams fog, float d) {
    // The density is squared too. At 16, f is 0: the cap keeps an optimiser from finding 0 * inf.
    float thickness = min(fog.density * min(abs(d), FOG_FAR), 16.0);
    return exp(-thickness * thickness);
}

// The linear ramp with both ends eased. The built-in is undefined unless start < end.
float fog_smoothstep(FogParams fog, float d) {
    float t = fog_linear(fog, d);
    return t * t * (3.0 - 2.0 * t);
}

// The curve that the mode selects.
float fog_curve(FogParams fog, float d) {
    if (fog.mode == FOG_LINEAR) {
        return fog_linear(fog, d);
    }
    if (fog.mode == FOG_EXP) {
        return fog_exp(fog, d);
    }
    if (fog.mode == FOG_EXP2) {
        return fog_exp2(fog, d);
    }
    if (fog.mode == FOG_SMOOTHSTEP) {
        return fog_smoothstep(fog, d);
    }
    return 1.0;
}

// The curve, kept from hiding a surface by more than max_opacity.
float fog_capped(FogParams fog, float d) {
    if (FOG_HAS_MAX_OPACITY) {
        float least = 1.0 - fog.max_opacity;
        return max(fog_curve(fog, d), least);
    }
    return fog_curve(fog, d);
}

// Share of the surface colour left at distance d: 1 is clear air, 0 is pure fog.
float fog_factor(FogParams fog, float d) {
    if (FOG_HAS_OFFSET) {
        return fog_capped(fog, d - clamp(d, -fog.offset, fog.offset));
    }
    return fog_capped(fog, d);
}
