#version 460
#extension GL_ARB_shader_viewport_layer_array : require
out float gl_ClipDistance[5];
out float gl_CullDistance[2];

// The second point is culled.
void main() {
    gl_Position = vec4(0.0, 0.0, 0.5, 1.0);
    gl_PointSize = 8.0;
    gl_Layer = 1;
    gl_ViewportIndex = 0;
    for (int i = 0; i < 5; i++)
        gl_ClipDistance[i] = float(10 * gl_VertexIndex + i + 1);
    gl_CullDistance[0] = 1.0;
    gl_CullDistance[1] = 0.5 - float(gl_VertexIndex);
}
