uniform sampler2D u_texture;
uniform float u_alpha_cutoff;

SHADING in vec4 v_color;
CENTROID in vec4 v_fog;
in vec2 v_uv;
CENTROID in float v_eye_w;
CENTROID in float v_one;

layout(location = 0) out vec4 out_color;
#if OUTPUT_SURFACE
layout(location = 1) out float out_depth;
#endif

void main() {
    vec4 color = v_color, carried = v_fog;
    float eye_w = v_eye_w;
#if SOFTWARE && MULTISAMPLED
    // llvmpipe divides centroid values by w at the pixel's centre, which scales them all by a few percent.
    carried /= v_one;
    eye_w /= v_one;
#if !FLAT
    color /= v_one;
#endif
#endif
#if !TRANSLUCENT
    color.a = 1.0;
#endif
#if BLOCK
    color = texture(u_texture, v_uv);
    if (color.a < 0.0) discard;  // a bitmap's clear bit
#elif TEXTURED && OUTPUT_INDEX
    color.a *= texture(u_texture, v_uv).a;
#elif TEXTURED
    color *= texture(u_texture, v_uv);
#endif
#if CUTOFF
    if (color.a < u_alpha_cutoff) discard;
#endif
#if CLAMPED && !OUTPUT_INDEX
    color = clamp(color, 0.0, 1.0);  // before fog, as OpenGL does
#endif

#if PROJECTIVE
    carried.xyz /= eye_w;
#endif

#if OUTPUT_COLOR && PREMULTIPLYING
    color = fog_fragment(fog, color, carried, gl_FragCoord.z);
    out_color = vec4(min(color.rgb, CEILING) * color.a, color.a);
#elif OUTPUT_COLOR
    out_color = stored(fog_fragment(fog, color, carried, gl_FragCoord.z));
#elif OUTPUT_SURFACE
    out_color = stored(color);
    out_depth = -carried.z;
#elif OUTPUT_DEPTH
    out_color = vec4(vec3(abs(carried.z)), 1.0);
#elif OUTPUT_FACTOR
    out_color = vec4(vec3(fog_pixel_factor(fog, carried, gl_FragCoord.z)), 1.0);
#else
    out_color = vec4(vec3(fog_index(fog, color.r, fog_pixel_factor(fog, carried, gl_FragCoord.z))), 1.0);
#endif
}
