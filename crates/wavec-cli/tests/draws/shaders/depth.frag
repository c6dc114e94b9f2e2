#version 460
#extension GL_ARB_shader_stencil_export : require
layout(constant_id = 0) const int writes = 0;
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    if ((writes & 1) != 0)
        gl_FragDepth = float(p.x) / 8.0;
    if ((writes & 2) != 0)
        gl_FragStencilRefARB = 200 + p.y;
    if ((writes & 4) != 0)
        gl_SampleMask[0] = p.x == 3 ? 0 : 1;
    color = vec4(7.0, 0.0, 0.0, p.y == 5 ? 0.0 : 1.0);
}
