#version 460
in float gl_ClipDistance[5];
in float gl_CullDistance[2];
layout(location = 0) out vec4 color;

void main() {
    color = vec4(8.0 * gl_PointCoord, gl_ClipDistance[4] + float(gl_ViewportIndex + gl_PrimitiveID), gl_CullDistance[1]);
}
