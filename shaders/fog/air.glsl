// The share of a distance that lies before the offset.
float fog_clear_share(FogParams fog, float d) {
    if (FOG_HAS_OFFSET) {
        return min(fog.offset / max(abs(d), FOG_TINY), 1.0);
    }
    return 0.0;
}

// How much air lies before a point, as a distance for the curve, leaving out the patches.
float fog_smooth_path(FogParams fog, vec3 eye, float supplied) {
    float d = fog_distance(fog, eye, supplied);
    float path = d;
    if (FOG_HAS_OFFSET) {
        path -= clamp(d, -fog.offset, fog.offset);
    }
    if (FOG_HAS_HEIGHT) {
        float rise = dot(fog.up, eye);
        path = clamp(path * fog_thinning(fog, rise * fog_clear_share(fog, d), rise), -FOG_FAR, FOG_FAR);
    }
    return path;
}

// By how much the patches scale that.
float fog_patchiness(FogParams fog, vec3 eye, float supplied) {
    vec3 whole = fog_world(fog, eye);
    if (FOG_HAS_OFFSET) {
        vec3 clear = whole * fog_clear_share(fog, fog_distance(fog, eye, supplied));
        return fog_patches_between(fog, clear, whole);
    }
    return fog_patches_between(fog, vec3(0.0, 0.0, 0.0), whole);
}

// How much air lies before a point, as a distance for the curve.
float fog_air_path(FogParams fog, vec3 eye, float supplied) {
    if (FOG_HAS_PATCHES) {
        return fog_smooth_path(fog, eye, supplied) * fog_patchiness(fog, eye, supplied);
    }
    return fog_smooth_path(fog, eye, supplied);
}

// The optical depth of such a path: -log(f), kept finite.
float fog_air_depth(FogParams fog, float path) {
    if (fog.mode == FOG_EXP) {
        return min(fog.density * clamp(path, 0.0, FOG_FAR), 1e4);
    }
    return -log(max(fog_curve(fog, path), FOG_TINY));
}
