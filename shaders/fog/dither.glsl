// Moves a colour by under half an 8-bit level, so that rounding leaves no bands. Call it last.
vec4 fog_dither(vec4 color, vec2 pixel) {
    // The R2 lattice (Roberts, 2018) in 256ths, which every GPU computes exactly.
    float rank = fract((193.0 * floor(pixel.x) + 146.0 * floor(pixel.y)) / 256.0);
    return vec4(fog_hosted(fog_encoded(color.rgb) + (rank - 127.5 / 256.0) / 255.0), color.a);
}
