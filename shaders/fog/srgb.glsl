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
