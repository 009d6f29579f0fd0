// Fogs four pixels, read and written as the 32-bit words that numpy holds, so that the driver converts nothing.

layout(local_size_x = GROUP) in;

// Software drivers fetch texels eight at a time, but load from storage buffers one by one.
layout(binding = 0) uniform usamplerBuffer u_color;
layout(binding = 1) uniform samplerBuffer u_depth;
layout(std430, binding = 0) restrict writeonly buffer Result { uint result[]; };
uniform uint u_width;
uniform int u_quads;

const int PER_WORD = 32 / BITS;
const int WORDS = 4 * CHANNELS / PER_WORD;

float unpacked(uint word, int place) {
#if LEVELS
    return float(int((word >> (place * BITS)) & uint(LEVELS))) * (1.0 / float(LEVELS));
#else
    return uintBitsToFloat(word);
#endif
}

uint packed_at(float value, int place) {
#if LEVELS
#if DITHER
    value = clamp(value, 0.0, 1.0);
#elif BRIGHTENED
    value = min(value, 1.0);
#endif
    // Adding 2^23 leaves the nearest whole number in the low bits. On llvmpipe a cast makes the pass 60% slower.
    return (floatBitsToUint(value * float(LEVELS) + 8388608.0) & uint(LEVELS)) << (place * BITS);
#else
    return floatBitsToUint(value);
#endif
}

void main() {
    int quad = min(int(gl_GlobalInvocationID.x), u_quads - 1);  // spare invocations repeat the last one
    vec4 depths = texelFetch(u_depth, quad);
    uint given[WORDS], made[WORDS];
    for (int word = 0; word < WORDS; word++) {
        given[word] = texelFetch(u_color, quad * WORDS + word).x;
        made[word] = 0u;
    }
    uint row = uint(quad * 4) / u_width;
    float width = float(u_width), column = float(int(uint(quad * 4) - row * u_width)) + 0.5;
    for (int pixel = 0; pixel < 4; pixel++) {
        vec4 color = vec4(1.0);
        for (int channel = 0; channel < CHANNELS; channel++) {
            int at = pixel * CHANNELS + channel;
            color[channel] = unpacked(given[at / PER_WORD], at % PER_WORD);
        }
        float x = column + float(pixel), wraps = floor(x / width);
        vec2 place = vec2(x - wraps * width, float(int(row)) + wraps + 0.5);
        color = fog_image(color, depths[pixel], place);
#if DITHER
        color = fog_dither(color, place + u_corner);
#endif
        for (int channel = 0; channel < CHANNELS; channel++) {
            int at = pixel * CHANNELS + channel;
            made[at / PER_WORD] |= packed_at(color[channel], at % PER_WORD);
        }
    }
    for (int word = 0; word < WORDS; word++) {
        result[quad * WORDS + word] = made[word];
    }
}
