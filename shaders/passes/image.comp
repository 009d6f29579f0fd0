// Fogs 4 or 16 pixels, read and written as the 32-bit words that numpy holds, so that the driver converts nothing.

layout(local_size_x = GROUP) in;

// Software drivers fetch texels eight at a time, but load from storage buffers one by one.
layout(binding = 0) uniform usamplerBuffer u_color;
layout(binding = 1) uniform samplerBuffer u_depth;
#if PIXELS == 16
layout(std430, binding = 0) restrict writeonly buffer Result { uvec4 result[]; };
#else
layout(std430, binding = 0) restrict writeonly buffer Result { uint result[]; };
#endif
uniform uint u_width;
uniform int u_runs;

const int PER_WORD = 32 / BITS;
const int WORDS = PIXELS * CHANNELS / PER_WORD;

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

uint given[WORDS], made[WORDS];

void one_pixel(int pixel, float depth, vec2 first) {
    vec4 color = vec4(1.0);
    for (int channel = 0; channel < CHANNELS; channel++) {
        int at = pixel * CHANNELS + channel;
        color[channel] = unpacked(given[at / PER_WORD], at % PER_WORD);
    }
    float x = first.x + float(pixel), wraps = floor(x / float(u_width));
    vec2 place = vec2(x - wraps * float(u_width), first.y + wraps);
    color = fog_image(color, depth, place);
#if DITHER
    color = fog_dither(color, place + u_corner);
#endif
    for (int channel = 0; channel < CHANNELS; channel++) {
        int at = pixel * CHANNELS + channel;
        made[at / PER_WORD] |= packed_at(color[channel], at % PER_WORD);
    }
}

void four_pixels(int run, int quad, vec2 first) {
    vec4 depths = texelFetch(u_depth, run * (PIXELS / 4) + quad);
#if KEEPS_LOOP
    for (int pixel = 0; pixel < 4; pixel++) {
        one_pixel(pixel, depths[pixel], first);
    }
#else
    // llvmpipe would keep a loop of this size, and run it at half the speed.
    one_pixel(4 * quad, depths.x, first);
    one_pixel(4 * quad + 1, depths.y, first);
    one_pixel(4 * quad + 2, depths.z, first);
    one_pixel(4 * quad + 3, depths.w, first);
#endif
}

void main() {
    int run = min(int(gl_GlobalInvocationID.x), u_runs - 1);  // spare invocations repeat the last one
    uint row = uint(run * PIXELS) / u_width;
    vec2 first = vec2(int(uint(run * PIXELS) - row * u_width), int(row)) + 0.5;
    const int PER_TEXEL = PIXELS / 4;
    for (int word = 0; word < WORDS; word += PER_TEXEL) {
        uvec4 texel = texelFetch(u_color, (run * WORDS + word) / PER_TEXEL);
        for (int part = 0; part < PER_TEXEL; part++) {
            given[word + part] = texel[part];
            made[word + part] = 0u;
        }
    }
    four_pixels(run, 0, first);
#if PIXELS == 16
    four_pixels(run, 1, first);
    four_pixels(run, 2, first);
    four_pixels(run, 3, first);
    for (int word = 0; word < WORDS; word += 4) {
        result[(run * WORDS + word) / 4] = uvec4(made[word], made[word + 1], made[word + 2], made[word + 3]);
    }
#else
    for (int word = 0; word < WORDS; word++) {
        result[run * WORDS + word] = made[word];
    }
#endif
}
