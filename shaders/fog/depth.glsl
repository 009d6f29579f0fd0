// Planar eye distance from a perspective depth buffer's value in 0..1. The cleared value, 1, is sky.
float fog_depth_perspective(float stored, float near, float far) {
    if (stored >= 1.0) {
        return FOG_SKY;
    }
    return near * far / (near * stored + far * (1.0 - stored));
}
