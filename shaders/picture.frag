#version 330 core
// The renderer's colours are final, so the window and a PNG look the same. OpenGL in software has a fast path for a
// shader that only fetches.

uniform sampler2D picture;

in vec2 place;
out vec4 colour;

void main() { colour = texture(picture, place); }
