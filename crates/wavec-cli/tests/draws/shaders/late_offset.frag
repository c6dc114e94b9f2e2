#version 460
#extension GL_EXT_control_flow_attributes : require
// Interpolation at an offset is defined under any control flow, however many derivatives came before.
layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

void main() {
    ivec2 p = ivec2(gl_FragCoord.xy);
    if (p.x < 4) {
        color = vec4(0.0);
        [[unroll]] for (int i = 0; i < 40; i++)
            color.z += dFdx(pixel.x * float(i + 2));
    } else if (p.x % 2 == 0 || p.y % 2 == 0) {
        // These lanes are done with their barycentrics, and use the registers again.
        color = sqrt(pixel.xyxy * pixel.xyxy * vec4(1.0, 1.0, 4.0, 4.0));
    } else {
        color = vec4(interpolateAtOffset(pixel, vec2(0.25)), 0.0, 0.0);
    }
}
