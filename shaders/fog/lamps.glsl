const vec3 FOG_GAUSS_0 = vec3(0.01985507, 0.05061427, 0.05061427);  // place in 0..1, weight, end of its piece
const vec3 FOG_GAUSS_1 = vec3(0.10166676, 0.11119052, 0.16180479);
const vec3 FOG_GAUSS_2 = vec3(0.23723380, 0.15685332, 0.31865811);
const vec3 FOG_GAUSS_3 = vec3(0.40828268, 0.18134189, 0.50000000);
const vec3 FOG_GAUSS_4 = vec3(0.59171732, 0.18134189, 0.68134189);
const vec3 FOG_GAUSS_5 = vec3(0.76276620, 0.15685332, 0.83819521);
const vec3 FOG_GAUSS_6 = vec3(0.89833324, 0.11119052, 0.94938573);
const vec3 FOG_GAUSS_7 = vec3(0.98014493, 0.05061427, 0.99500000);

// How a ray passes a lamp: after how far, at what distance squared, and that distance with the radius.
vec3 fog_passing(vec4 lamp, vec3 start, vec3 way) {
    float along = dot(lamp.xyz - start, way);
    vec3 aside = lamp.xyz - start - way * along;
    return vec3(along, dot(aside, aside), sqrt(dot(aside, aside) + lamp.w * lamp.w));
}

// x, the tangent of half the angle at which the lamp sees the ray's point t. The peak of 1 / r^2 is smooth
// in x, so eight Gauss points are enough, and it takes no trigonometry.
float fog_bearing(vec3 passing, float t) {
    float s = t - passing.x;
    return s / (passing.z + sqrt(s * s + passing.z * passing.z));
}

// From x back to t, the distance r to the lamp there, and dt / (r^2 + radius^2) for each dx.
vec3 fog_station(vec3 passing, float x) {
    float s = 2.0 * passing.z * x / max(1.0 - x * x, 1e-7);
    return vec3(max(passing.x + s, 0.0), sqrt(s * s + passing.y), 2.0 / (passing.z * (1.0 + x * x)));
}

// The integral of density exp(-density (t + r)) / (r^2 + radius^2) along a ray.
vec3 fog_even_glow(FogParams fog, vec3 passing, float span, float density) {
    // Light that goes this much farther than straight to the eye is lost, so the points stop short of it.
    float thinnest = density;
    if (FOG_HAS_EXTINCTION) {
        thinnest *= min(min(fog.extinction.r, fog.extinction.g), fog.extinction.b);
    }
    float detour = 9.0 / clamp(thinnest, 1e-14, 1e14);
    float straight = sqrt(passing.x * passing.x + passing.y);
    float limit = detour * (straight + 0.5 * detour) / (max(straight - passing.x, 0.0) + detour);
    float first = fog_bearing(passing, 0.0);
    float width = fog_bearing(passing, min(span, limit)) - first;
    vec3 total = vec3(0.0, 0.0, 0.0);
    for (int i = 0; i < 8; i++) {
        vec3 at = fog_station(passing, first + width * FOG_GAUSS[i].x);
        total += fog_left(fog, density * (at.x + at.y)) * (at.z * FOG_GAUSS[i].y);
    }
    return total * max(width, 0.0) * density;
}

// Optical depths over the first t units of a ray: of the air, and of the volumes.
vec2 fog_depths(FogParams fog, vec3 eye, float supplied, float t) {
    vec4 ray = fog_ray(fog, eye);
    float path = fog_air_path(fog, fog_partway(fog, eye, t / ray.w), supplied * (t / ray.w));
    if (FOG_VOLUME_COUNT > 0) {
        return vec2(fog_air_depth(fog, path), fog_volumes_depth(fog, fog_start(fog, eye), ray.xyz, t));
    }
    return vec2(fog_air_depth(fog, path), 0.0);
}

// The same integral in uneven fog. Each Gauss point takes the mean density of its own piece of the ray.
vec3 fog_uneven_glow(FogParams fog, vec4 lamp, vec3 eye, float supplied) {
    vec3 start = fog_start(fog, eye);
    vec4 ray = fog_ray(fog, eye);
    vec3 passing = fog_passing(lamp, start, ray.xyz);
    // The volumes on the way from the lamp are found once, where the ray is nearest.
    float shading = 0.0;
    if (FOG_VOLUME_COUNT > 0) {
        vec3 leg = start + ray.xyz * clamp(passing.x, 0.0, ray.w) - lamp.xyz;
        float reach = max(length(leg), 1e-3 * lamp.w);
        shading = fog_volumes_depth(fog, lamp.xyz, leg / reach, reach) / reach;
    }
    float first = fog_bearing(passing, 0.0);
    float width = fog_bearing(passing, ray.w) - first;
    float begins = 0.0;
    vec2 before = vec2(fog_air_depth(fog, 0.0), 0.0);
    vec3 total = vec3(0.0, 0.0, 0.0);
    for (int i = 0; i < 8; i++) {
        vec3 at = fog_station(passing, first + width * FOG_GAUSS[i].x);
        float ends = min(fog_station(passing, first + width * FOG_GAUSS[i].z).x, ray.w);
        vec2 after = fog_depths(fog, eye, supplied, ends);
        vec2 density = max(after - before, vec2(0.0, 0.0)) / max(ends - begins, 1e-3 * lamp.w);
        vec2 front = before + density * max(at.x - begins, 0.0);
        float thickness = front.x + front.y + (density.x + shading) * at.y;
        total += fog_left(fog, thickness) * ((density.x + density.y) * at.z * FOG_GAUSS[i].y);
        begins = ends;
        before = after;
    }
    return total * max(width, 0.0);
}

// Those integrals for all lamps, times their colours.
vec3 fog_lamps(FogParams fog, vec3 eye, float supplied) {
    vec3 glow = vec3(0.0, 0.0, 0.0);
    if (fog.mode == FOG_OFF) {
        return glow;
    }
    if (FOG_HAS_HEIGHT + FOG_HAS_OFFSET + FOG_HAS_PATCHES + FOG_VOLUME_COUNT == 0) {
        if (fog.mode == FOG_EXP) {
            vec3 start = fog_start(fog, eye);
            vec4 ray = fog_ray(fog, eye);
            float density = min(fog.density * max(fog_distance(fog, eye, supplied) / ray.w, 0.0), 1e14);
            for (int k = 0; k < FOG_LAMP_COUNT; k++) {
                vec3 passing = fog_passing(fog.lamp_position[k], start, ray.xyz);
                glow += fog.lamp_color[k] * fog_even_glow(fog, passing, ray.w, density);
            }
            return glow;
        }
    }
    // Read beforehand, since software drivers are slow to read uniforms in a loop.
    vec4 lamps[FOG_LAMP_COUNT];
    vec3 colors[FOG_LAMP_COUNT];
    for (int j = 0; j < FOG_LAMP_COUNT; j++) {
        lamps[j] = fog.lamp_position[j];
        colors[j] = fog.lamp_color[j];
    }
    for (float n = 0.0; n < float(FOG_LAMP_COUNT); n += 1.0) {
        vec4 lamp = lamps[0];
        vec3 color = colors[0];
        for (int i = 1; i < FOG_LAMP_COUNT; i++) {
            if (n == float(i)) {
                lamp = lamps[i];
                color = colors[i];
            }
        }
        glow += color * fog_uneven_glow(fog, lamp, eye, supplied);
        // A software driver finishes a pass that it has begun, so it must not begin a spare one.
        if (n + 1.0 >= float(FOG_LAMP_COUNT)) {
            return glow;
        }
    }
    return glow;
}

// The light of all lamps that the fog scatters into the ray to a point.
vec3 fog_glow(FogParams fog, vec3 eye, float supplied) {
    if (FOG_HAS_EXTINCTION) {
        return fog_lamps(fog, eye, supplied) * fog.extinction;
    }
    return fog_lamps(fog, eye, supplied);
}
