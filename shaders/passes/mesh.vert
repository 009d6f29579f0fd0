uniform mat4 u_matrices[3];  // positions to clip space; positions to eye space; normals to eye space
uniform vec3 u_light;  // toward the light, in eye space
uniform float u_zero;  // never set; it keeps the linker from making a constant of v_one
uniform vec4 u_block;  // a pixel block's lower left corner and size, in device coordinates

#if HOMOGENEOUS
in vec4 in_position;
#else
in vec3 in_position;
#endif
#if TRANSLUCENT
in vec4 in_color;
#else
in vec3 in_color;  // a constant alpha leaves its interpolator free for the fog
#endif
in vec3 in_normal;
in vec2 in_uv;
in float in_coord;
in float in_index;
in mat4 in_instance;
// On a piece of a huge triangle: its three corners with their fog coordinates, and this vertex's weights.
in mat4 in_corners;
in mat3 in_normals;
in mat3 in_tints;  // each corner's colour, times its weight

SHADING out vec4 v_color;
CENTROID out vec4 v_fog;
out vec2 v_uv;  // always at the pixel's centre, or multisampling would show each triangle's outline
CENTROID out float v_eye_w;
CENTROID out float v_one;

float brightness(vec3 normal) {
#if INSTANCED
    mat3 m = mat3(in_instance);
    m /= max(max(length(m[0]), length(m[1])), length(m[2]));  // or a tiny scale would underflow below
    // Cofactors turn a normal as the inverse transpose does, and survive a flattening matrix.
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    normal = cofactors * normal * (dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0);
#endif
    normal = mat3(u_matrices[2]) * normal;
    normal *= inversesqrt(max(dot(normal, normal), 1e-30));
    return mix(AMBIENT, 1.0, max(dot(normal, u_light), 0.0));
}

float carried(vec4 corner) {
    vec4 position = vec4(corner.xyz, 1.0);
    return fog_vertex(fog, (u_matrices[1] * position).xyz, u_matrices[0] * position, corner.w).w;
}

void main() {
#if HOMOGENEOUS
    vec4 position = in_position;
#else
    vec4 position = vec4(in_position, 1.0);
#endif
#if INSTANCED
    position = in_instance * position;
#endif
    vec4 clip = u_matrices[0] * position;
    vec4 eye = u_matrices[1] * position;
#if PROJECTIVE
    // Only the undivided position interpolates correctly, so a pixel divides for itself.
    v_eye_w = eye.w == 0.0 ? 1e-15 : eye.w;
    v_fog = vec4(eye.xyz, fog_vertex(fog, eye.xyz / v_eye_w, clip, in_coord).w);
#elif CLIPPED
    vec3 at_corners = vec3(carried(in_corners[0]), carried(in_corners[1]), carried(in_corners[2]));
    v_fog = vec4(eye.xyz, dot(in_corners[3].xyz, at_corners));
#else
    v_fog = fog_vertex(fog, eye.xyz, clip, in_coord);
#endif

#if TRANSLUCENT
    v_color = in_color;
#else
    v_color = vec4(in_color, 1.0);
#endif
#if OUTPUT_INDEX
    v_color.r = in_index;
#elif LIT && CLIPPED
    v_color.rgb = in_tints * vec3(brightness(in_normals[0]), brightness(in_normals[1]), brightness(in_normals[2]));
#elif LIT
    v_color.rgb *= brightness(in_normal);
#endif

    v_one = 1.0 + u_zero * clip.w;
#if TEXTURED
    v_uv = in_uv;
#endif
#if BLOCK
    // Every corner has the raster position's fog and depth.
    clip.xy = (u_block.xy + u_block.zw * vec2(in_uv.x, 1.0 - in_uv.y)) * clip.w;
#endif
    gl_Position = clip;
}
