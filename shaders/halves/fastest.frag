// The interpolated factor. Multisampling can read it outside the triangle, and so outside 0..1.
float fog_pixel_factor(FogParams fog, vec4 carried, float depth) {
    return clamp(carried.w, 0.0, 1.0);
}
