#version 330 core
// Lays the caption over the renderer's picture. Their colours are final, so the window and a PNG look the same.

uniform sampler2D picture;
uniform sampler2D caption;     // already multiplied by alpha
uniform float caption_height;  // as a share of the picture's

in vec2 place;
out vec4 colour;

void main() {
  vec3 shown = texture(picture, place).rgb;
  float into_caption = place.y - (1.0 - caption_height);
  if (into_caption > 0.0) {
    vec4 words = textureLod(caption, vec2(place.x, into_caption / caption_height), 0.0);
    shown = words.rgb + (1.0 - words.a) * shown;
  }
  colour = vec4(shown, 1.0);
}
