#version 460
layout(constant_id = 0) const int last_column = 7;

void main() {
    if (last_column < 0 || (last_column < 7 && int(gl_FragCoord.x) > last_column))
        discard;
}
