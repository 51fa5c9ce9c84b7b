#include "app/viewer/screen.hpp"

namespace starling::app {

Screen::Screen() {
  glBindTexture(GL_TEXTURE_2D, texture_.name());
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  gl::check("set up a texture");
}

void Screen::load(const render::Pixel* host_pixels, render::Size size) { fill(0, host_pixels, size); }

void Screen::load(const gl::Object& pixel_buffer, render::Size size) {
  fill(pixel_buffer.name(), nullptr, size);
}

void Screen::fill(GLuint pixel_buffer, const void* pixels, render::Size size) {
  glBindTexture(GL_TEXTURE_2D, texture_.name());
  if (size != size_) {
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    size_ = size;
  }
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixel_buffer);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  gl::check("load the picture");
}

void Screen::draw(int left, render::Size area) const {
  glViewport(left, 0, area.width, area.height);
  glUseProgram(program_.name());
  glBindTexture(GL_TEXTURE_2D, texture_.name());
  glBindVertexArray(no_vertices_.name());
  glDrawArrays(GL_TRIANGLES, 0, 3);
  gl::check("draw the picture");
}

}  // namespace starling::app
