#version 460
layout(constant_id = 0) const bool shares = false;
layout(location = 0) in vec4 a;
layout(location = 0) out float shared_product;
invariant gl_Position;

void main() {
    gl_Position = vec4(a.x * a.y + a.z * a.w, 0.0, 0.0, 1.0);
    if (shares)
        shared_product = a.z * a.w;
}
