#version 330 core
// A rectangle, as a strip of two triangles made from the vertex number alone.

uniform vec4 rectangle;  // left, top, width and height, as shares of the viewport

out vec2 place;  // in the picture, whose first row is at the top

void main() {
  place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  vec2 corner = rectangle.xy + place * rectangle.zw;
  gl_Position = vec4(2.0 * corner.x - 1.0, 1.0 - 2.0 * corner.y, 0.0, 1.0);
}
