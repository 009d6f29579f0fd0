// A colour as the fog blends it.
vec3 fog_light(vec3 color) {
    if (FOG_IN_LINEAR_LIGHT) {
        return fog_decode(color);
    }
    return color;
}

// Such a colour as it is stored.
vec3 fog_shown(vec3 light) {
    if (FOG_IN_LINEAR_LIGHT) {
        return fog_encode(light);
    }
    return light;
}

// The share that each channel keeps: f to the power of its extinction.
vec3 fog_kept(FogParams fog, float f) {
    if (f < 2e-38) {
        // pow() is undefined at 0. Only a channel with no extinction is left.
        return step(fog.extinction, vec3(0.0, 0.0, 0.0));
    }
    return pow(vec3(f, f, f), fog.extinction);
}

// The share of each channel that is left after an optical depth.
vec3 fog_left(FogParams fog, float thickness) {
    if (FOG_HAS_EXTINCTION) {
        return exp(fog.extinction * -thickness);
    }
    float left = exp(-thickness);
    return vec3(left, left, left);
}
