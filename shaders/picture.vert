#version 330 core
// One triangle that covers the viewport, made from the vertex number alone.

out vec2 place;  // in the picture, whose first row is at the top

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  place = vec2(corner.x, 1.0 - corner.y);
  gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
}
