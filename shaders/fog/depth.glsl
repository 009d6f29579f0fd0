// Planar eye distance from a perspective depth buffer's value. The cleared value, 1, is sky.
float fog_depth_perspective(float stored, float near, float far) {
    if (stored >= 1.0) {
        return FOG_SKY;
    }
    return near * far / (near * stored + far * (1.0 - stored));
}

// Planar eye distance from an orthographic depth buffer's value. The cleared value, 1, is sky.
float fog_depth_orthographic(float stored, float near, float far) {
    if (stored >= 1.0) {
        return FOG_SKY;
    }
    return near + stored * (far - near);
}

// Planar eye distance from a reversed depth buffer, which holds 1 at near. The cleared value, 0, is sky.
float fog_depth_reversed(float stored, float near, float far) {
    if (stored <= 0.0) {
        return FOG_SKY;
    }
    return near * far / (near * (1.0 - stored) + far * stored);
}

// Planar eye distance from a reversed orthographic depth buffer. The cleared value, 0, is sky.
float fog_depth_reversed_orthographic(float stored, float near, float far) {
    if (stored <= 0.0) {
        return FOG_SKY;
    }
    return far + stored * (near - far);
}

// Planar eye distance from a depth buffer with no far plane. The cleared value, 1, is sky.
float fog_depth_infinite(float stored, float near) {
    if (stored >= 1.0) {
        return FOG_SKY;
    }
    return near / (1.0 - stored);
}

// Planar eye distance from a reversed depth buffer with no far plane. The cleared value, 0, is sky.
float fog_depth_reversed_infinite(float stored, float near) {
    if (stored <= 0.0) {
        return FOG_SKY;
    }
    return near / stored;
}
