#version 460
layout(constant_id = 0) const bool has_color = false;
layout(constant_id = 1) const int first_column = 3;
layout(location = 0) out vec4 color;

void main() {
    if (int(gl_FragCoord.x) < first_column)
        discard;
    gl_FragDepth = 0.25;
    if (has_color)
        color = vec4(1.0);
}
