#version 330 core
// Lays the caption over the renderer's picture. Their colours are final, so the window and a PNG look the same.

uniform sampler2D picture;
uniform vec3 placement;        // right, down and scale: where the camera has gone since the picture was drawn
uniform sampler2D caption;     // already multiplied by alpha
uniform float caption_height;  // as a share of the picture's

in vec2 place;
out vec4 colour;

void main() {
  vec2 source = (place - 0.5 - placement.xy) / placement.z + 0.5;
  vec3 shown = source == clamp(source, 0.0, 1.0) ? textureLod(picture, source, 0.0).rgb : vec3(0.008, 0.010, 0.020);
  float into_caption = place.y - (1.0 - caption_height);
  if (into_caption > 0.0) {
    vec4 words = textureLod(caption, vec2(place.x, into_caption / caption_height), 0.0);
    shown = words.rgb + (1.0 - words.a) * shown;
  }
  colour = vec4(shown, 1.0);
}
