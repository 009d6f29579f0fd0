// The factor at this pixel's own distance.
float fog_pixel_factor(FogParams fog, vec4 carried, float depth) {
    if (fog.distance == FOG_WINDOW_Z) {
        return fog_factor_at(fog, carried.xyz, depth);
    }
    return fog_factor_at(fog, carried.xyz, carried.w);
}
