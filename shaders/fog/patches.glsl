// The patches are n = |sum of N waves|^2 / N, which is 1 plus a cosine for each pair of waves.

// The cosine and the sine of so many turns. The built-ins are slower in software, and coarser on GPUs.
vec2 fog_circle(float turns) {
    // Polynomials fitted to the sine and cosine of half the angle, by least squares. They are good to 2e-8.
    float x = turns - floor(turns + 0.5);
    float q = x * x;
    float s = x * (3.14159264 - q * (5.16771008 - q * (2.55007752 - q * (0.598291271 - q * 0.0776576594))));
    float c = 1.0 - q * (4.93480215 - q * (4.05870955 - q * (1.33521561 - q * (0.234951754 - q * 0.0244173335))));
    return vec2(c * c - s * s, 2.0 * c * s);
}

// A wave's cosine and sine at both ends of a ray. Those at the far end are scaled by `fade`.
vec4 fog_wave(vec4 wave, vec3 start, float turns, float fade) {
    float phase = fract(dot(wave.xyz, start) + wave.w);
    vec2 first = fog_circle(phase);
    vec2 last = fog_circle(phase + turns) * fade;
    return vec4(first.x, first.y, last.x, last.y);
}

// The mean of exp(-a s) cos(phase + b s) for s in 0..1, where the phase is that between two waves.
float fog_beat(vec4 p, vec4 q, float a, float b) {
    vec2 first = vec2(p.x * q.x + p.y * q.y, p.y * q.x - p.x * q.y);
    vec2 last = vec2(p.z * q.z + p.w * q.w, p.w * q.z - p.z * q.w);
    float square = a * a + b * b;
    if (square < 0.02) {
        // The quotient below cancels where little changes. This is the trapezium rule, with its first correction.
        vec2 both = first + last;
        return both.x * (0.5 - a * a * (1.0 / 24.0) + b * b * (1.0 / 24.0)) - both.y * b * (a * (1.0 / 12.0));
    }
    return (a * (first.x - last.x) + b * (last.y - first.y)) / square;
}

// The mean of the patches between two points, which are given from the camera, along the world's axes.
float fog_patches_between(FogParams fog, vec3 one, vec3 other) {
    vec3 start = one;
    vec3 span = other - one;
    float a = 0.0;
    float fade = 1.0;
    float weight = 1.0;
    if (FOG_HAS_HEIGHT) {
        // Denser air counts for more. From the lower end, it thins by exp(-a s).
        if (fog.height_falloff * span.y < 0.0) {
            start = other;
            span = one - other;
        }
        a = fog.height_falloff * span.y;
        fade = exp(-0.5 * a);
        vec4 level = vec4(1.0, 0.0, fade, 0.0);
        weight = max(fog_beat(level, level, a, 0.0), FOG_TINY);
    }
    start += fog.eye_position - fog.patches_shift;
    float turns[FOG_WAVE_COUNT];
    vec4 ends[FOG_WAVE_COUNT];
    float total = 0.0;
    for (int i = 0; i < FOG_WAVE_COUNT; i++) {
        turns[i] = dot(fog.patches_wave[i].xyz, span);
        ends[i] = fog_wave(fog.patches_wave[i], start, turns[i], fade);
        for (int j = 0; j < i; j++) {
            total += fog_beat(ends[i], ends[j], a, (turns[i] - turns[j]) * 6.2831853);
        }
    }
    // Rounding must not make an endless ray clear.
    return max(1.0 + fog.patches_strength * 2.0 * total / (float(FOG_WAVE_COUNT) * weight), 1e-7);
}
