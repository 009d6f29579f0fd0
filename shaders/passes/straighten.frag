// From premultiplied alpha, in which layers and samples add up, to straight alpha.

uniform sampler2D u_color;
uniform vec4 u_backdrop;

out vec4 out_color;

void main() {
    vec4 color = texelFetch(u_color, ivec2(gl_FragCoord.xy), 0);
#if ADDS_LIGHT
    // Light that covers nothing gets the least alpha that can hold it.
    color.a = max(color.a, min(max(max(color.r, color.g), color.b), 1.0));
#endif
    out_color = stored(vec4(color.a > 0.0 ? color.rgb / color.a : u_backdrop.rgb, color.a));
}
