// A vector in eye space, along the world's axes.
vec3 fog_world(FogParams fog, vec3 eye) {
    return vec3(dot(fog.right, eye), dot(fog.up, eye), dot(fog.back, eye));
}

// Where the ray to a point starts, in eye space: at the camera, or on an orthographic camera's plane.
vec3 fog_origin(FogParams fog, vec3 eye) {
    return vec3(eye.x * fog.parallel, eye.y * fog.parallel, 0.0);
}

// Where that ray starts in the world.
vec3 fog_start(FogParams fog, vec3 eye) {
    return fog.eye_position + fog_world(fog, fog_origin(fog, eye));
}

// Its direction in the world, and its length.
vec4 fog_ray(FogParams fog, vec3 eye) {
    vec3 whole = fog_world(fog, eye - fog_origin(fog, eye));
    float span = max(length(whole), 1e-15);
    return vec4(whole / span, span);
}

// The point in eye space that is a share of the way along it.
vec3 fog_partway(FogParams fog, vec3 eye, float share) {
    vec3 origin = fog_origin(fog, eye);
    return origin + (eye - origin) * share;
}
