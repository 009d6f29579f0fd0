// A vector in a volume's own space, where it reaches from -1 to 1.
vec3 fog_local(vec3 v, vec4 size, vec2 turn) {
    return vec3(turn.x * v.x - turn.y * v.z, v.y, turn.y * v.x + turn.x * v.z) / size.xyz;
}

// Where the line o + t d enters and leaves a box.
vec2 fog_box_chord(vec3 o, vec3 d) {
    vec3 ahead = o * (1.0 - 2.0 * step(vec3(0.0, 0.0, 0.0), d));
    vec3 pace = max(abs(d), vec3(1e-20, 1e-20, 1e-20));
    vec3 enters = (ahead - 1.0) / pace;
    vec3 leaves = (ahead + 1.0) / pace;
    return vec2(max(max(enters.x, enters.y), enters.z), min(min(leaves.x, leaves.y), leaves.z));
}

// How that line passes an ellipsoid: the t at which it is nearest, half its chord in the volume's own space,
// and the t that one unit of that space takes. Measuring from there keeps a small, distant ellipsoid exact.
vec3 fog_ellipsoid_passing(vec3 o, vec3 d) {
    float unit = 1.0 / sqrt(max(dot(d, d), FOG_TINY));
    float middle = -dot(o, d) * (unit * unit);
    vec3 nearest = o + d * middle;
    return vec3(middle, sqrt(max(1.0 - dot(nearest, nearest), 0.0)), unit);
}

// Where it enters and leaves a volume. If it misses, it leaves no later than it enters.
vec2 fog_chord(vec3 o, vec3 d, float is_box) {
    if (FOG_BOX_COUNT == FOG_VOLUME_COUNT) {
        return fog_box_chord(o, d);
    }
    if (FOG_BOX_COUNT > 0) {
        if (is_box > 0.5) {
            return fog_box_chord(o, d);
        }
    }
    vec3 passing = fog_ellipsoid_passing(o, d);
    return vec2(passing.x - passing.y * passing.z, passing.x + passing.y * passing.z);
}

// The sum of a box's profile at middle - v and middle + v.
float fog_box_pair(vec3 middle, vec3 v) {
    vec3 before = 1.0 - (middle - v) * (middle - v);
    vec3 after = 1.0 - (middle + v) * (middle + v);
    return before.x * before.y * before.z + after.x * after.y * after.z;
}

// The mean of a box's profile over a stretch of the line. Its degree is 6, so four Gauss points are exact.
float fog_box_profile(vec3 o, vec3 d, float enters, float inside) {
    // The bounds matter only where the ray misses, and keep 0 * inf away.
    vec3 middle = min(max(o + d * (enters + 0.5 * inside), vec3(-1.0, -1.0, -1.0)), vec3(1.0, 1.0, 1.0));
    vec3 v = d * (0.5 * inside);
    return 0.32607258 * fog_box_pair(middle, v * 0.33998104) + 0.17392742 * fog_box_pair(middle, v * 0.86113631);
}

// The mean of a volume's profile over a stretch of the line.
float fog_profile(vec3 o, vec3 d, float enters, float inside, float is_box) {
    if (FOG_BOX_COUNT == FOG_VOLUME_COUNT) {
        return fog_box_profile(o, d, enters, inside);
    }
    if (FOG_BOX_COUNT > 0) {
        if (is_box > 0.5) {
            return fog_box_profile(o, d, enters, inside);
        }
    }
    // At s from the nearest point, an ellipsoid's profile is the square of half the chord, less s^2.
    vec3 passing = fog_ellipsoid_passing(o, d);
    float pace = dot(d, d) * passing.z;
    float s = clamp(-passing.x * pace, -passing.y, passing.y);
    float run = inside * pace;
    return (passing.y * passing.y - s * s) - run * (s + run * (1.0 / 3.0));
}

// One volume's optical depth, over the first t units of a ray.
float fog_volume_depth(vec4 center, vec4 size, vec2 turn, float is_box, vec3 start, vec3 way, float t) {
    vec3 o = fog_local(start - center.xyz, size, turn);
    vec3 d = fog_local(way, size, turn);
    vec2 chord = fog_chord(o, d, is_box);
    float enters = max(chord.x, 0.0);
    float inside = max(min(chord.y, t) - enters, 0.0);
    float profile = max(fog_profile(o, d, enters, inside, is_box), 0.0);
    return min(center.w * (inside * mix(1.0, profile, size.w)), 1e4);
}

// The optical depth of all volumes, over the first t units of a ray.
float fog_volumes_depth(FogParams fog, vec3 start, vec3 way, float t) {
    float total = 0.0;
    for (int i = 0; i < FOG_VOLUME_COUNT; i++) {
        total += fog_volume_depth(fog.volume_center[i], fog.volume_size[i], fog.volume_turn[i], float(FOG_IS_BOX[i]), start, way, t);
    }
    return total;
}
