// The share of a pixel's light that one volume scatters: the integral of its density times the
// transmittance in front. Its chord is cut into four pieces, and within each the fogs count as evenly mixed.
vec3 fog_scattered(FogParams fog, vec4 center, vec4 size, vec2 turn, float is_box, vec3 eye, float supplied) {
    vec3 start = fog_start(fog, eye);
    vec4 ray = fog_ray(fog, eye);
    vec2 chord = fog_chord(fog_local(start - center.xyz, size, turn), fog_local(ray.xyz, size, turn), is_box);
    float enters = clamp(chord.x, 0.0, ray.w);
    float leaves = clamp(chord.y, enters, ray.w);
    float first = fog_air_path(fog, fog_partway(fog, eye, enters / ray.w), supplied * (enters / ray.w));
    // Optical depths so far: its own, and that of everything.
    vec2 before = vec2(0.0, fog_air_depth(fog, first) + fog_volumes_depth(fog, start, ray.xyz, enters));
    vec3 share = vec3(0.0, 0.0, 0.0);
    for (int i = 1; i < 5; i++) {
        // The pieces are shorter in front, where most of the light comes from.
        float part = float(i) * (0.1 + 0.0375 * float(i));
        float t = mix(enters, leaves, part);
        float path = fog_air_path(fog, fog_partway(fog, eye, t / ray.w), supplied * (t / ray.w));
        float whole = fog_air_depth(fog, path) + fog_volumes_depth(fog, start, ray.xyz, t);
        vec2 after = vec2(fog_volume_depth(center, size, turn, is_box, start, ray.xyz, t), whole);
        float own = max(after.x - before.x, 0.0);
        float mixed = max(after.y - before.y, max(own, FOG_TINY));
        share += fog_left(fog, before.y) * (1.0 - fog_left(fog, mixed)) * (own / mixed);
        before = after;
    }
    return share;
}

// The mean of the volumes' light and the fog's own, of which there is no more than `plain`.
vec3 fog_with_rest(vec3 light, vec3 total, vec3 haze, vec3 whole, vec3 plain) {
    vec3 rest = max(min(whole - total, plain), vec3(1e-4, 1e-4, 1e-4));
    return (light + rest * haze) / (total + rest);
}

// The fog's light toward a point. Only the coloured volumes that the ray meets are worked out.
vec3 fog_mingled(FogParams fog, vec3 haze, vec3 eye, float supplied) {
    vec3 start = fog_start(fog, eye);
    vec4 ray = fog_ray(fog, eye);
    float air = fog_air_depth(fog, fog_air_path(fog, eye, supplied));
    float untinted = air;
    float met = 0.0;
    float rank[FOG_VOLUME_COUNT];
    for (int i = 0; i < FOG_VOLUME_COUNT; i++) {
        float own = fog_volume_depth(fog.volume_center[i], fog.volume_size[i], fog.volume_turn[i], float(FOG_IS_BOX[i]), start, ray.xyz, ray.w);
        if (FOG_IS_TINTED[i]) {
            rank[i] = met;
            met += sign(own);
        }
        if (!FOG_IS_TINTED[i]) {
            untinted += own;
        }
    }
    // The shares of the light that all the fog scatters, and that the plain fog could scatter alone.
    vec3 whole = 1.0 - fog_left(fog, air + fog_volumes_depth(fog, start, ray.xyz, ray.w));
    vec3 plain = 1.0 - fog_left(fog, untinted);
    vec3 light = vec3(0.0, 0.0, 0.0);
    vec3 total = light;
    for (float n = 0.0; n < float(FOG_TINTED_COUNT); n += 1.0) {
        // Of the volumes with rank n, the last is the one that is met.
        vec4 center = fog.volume_center[0];
        vec4 size = fog.volume_size[0];
        vec2 turn = fog.volume_turn[0];
        vec3 color = fog.volume_color[0];
        float is_box = float(FOG_IS_BOX[0]);
        for (int j = 1; j < FOG_VOLUME_COUNT; j++) {
            if (FOG_IS_TINTED[j]) {
                if (n == rank[j]) {
                    center = fog.volume_center[j];
                    size = fog.volume_size[j];
                    turn = fog.volume_turn[j];
                    color = fog.volume_color[j];
                    is_box = float(FOG_IS_BOX[j]);
                }
            }
        }
        if (n < met) {
            vec3 share = fog_scattered(fog, center, size, turn, is_box, eye, supplied);
            light += share * fog_light(color);
            total += share;
        }
        // Asked last, since a software driver finishes a pass that it has begun.
        if (n + 1.0 >= met) {
            return fog_with_rest(light, total, haze, whole, plain);
        }
    }
    return haze;
}

// The fog's colour toward a point, with the volumes that have their own.
vec3 fog_tinted(FogParams fog, vec3 haze, vec3 eye, float supplied) {
    if (FOG_TINTED_COUNT == 0) {
        return haze;
    }
    return fog_shown(fog_mingled(fog, fog_light(haze), eye, supplied));
}
