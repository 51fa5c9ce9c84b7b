#include "app/viewer/display/screen.hpp"

#include "app/viewer/display/layout.hpp"

namespace starling::app {
namespace {

void clear(int left, render::Size size, render::Pixel colour) {
  const auto share = [](std::uint8_t level) { return static_cast<float>(level) / 255; };
  glEnable(GL_SCISSOR_TEST);
  glScissor(left, 0, size.width, size.height);
  glClearColor(share(colour.red), share(colour.green), share(colour.blue), 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glDisable(GL_SCISSOR_TEST);
}

}  // namespace

Screen::Texture::Texture() {
  glBindTexture(GL_TEXTURE_2D, object.name());
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  gl::check("set up a texture");
}

void Screen::Texture::fill(GLuint pixel_buffer, const void* pixels, render::Size new_size) {
  glBindTexture(GL_TEXTURE_2D, object.name());
  if (new_size != size) {
    size = new_size;
    // Mesa stores it in the order that is named here, and its fast path wants this one.
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size.width, size.height, 0, GL_BGRA, GL_UNSIGNED_BYTE, nullptr);
  }
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixel_buffer);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  gl::check("load the picture");
}

void Screen::draw(int left, render::Size area, const Placement& placement) const {
  glViewport(left, 0, area.width, area.height);
  clear(0, {left, area.height}, layout::panel_colour);
  if (placement != Placement{} || picture_.size.cells() == 0) clear(left, area, night_sky);
  glUseProgram(program_.name());
  glBindVertexArray(no_vertices_.name());
  const auto put = [&](const Texture& texture, float from_left, float from_top, float width, float height) {
    if (texture.size.cells() == 0) return;
    glUniform4f(glGetUniformLocation(program_.name(), "rectangle"), from_left, from_top, width, height);
    glBindTexture(GL_TEXTURE_2D, texture.object.name());
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  };
  const float margin = (1 - placement.scale) / 2;
  put(picture_, margin + placement.right, margin + placement.down, placement.scale, placement.scale);

  const float caption_height = static_cast<float>(caption_.size.height * area.width) /
                               static_cast<float>(std::max(1, caption_.size.width) * area.height);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);  // its colours are already multiplied by alpha
  put(caption_, 0, 1 - caption_height, 1, caption_height);
  glDisable(GL_BLEND);
  gl::check("draw the picture");
}

}  // namespace starling::app
