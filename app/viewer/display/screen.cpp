#include "app/viewer/display/screen.hpp"

namespace starling::app {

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
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  }
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixel_buffer);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  gl::check("load the picture");
}

void Screen::draw(int left, render::Size area, const Placement& placement) const {
  glViewport(left, 0, area.width, area.height);
  glUseProgram(program_.name());
  const float caption_height = static_cast<float>(caption_.size.height * area.width) /
                               static_cast<float>(std::max(1, caption_.size.width) * area.height);
  glUniform1f(glGetUniformLocation(program_.name(), "caption_height"), caption_height);
  glUniform1i(glGetUniformLocation(program_.name(), "caption"), 1);
  glUniform3f(glGetUniformLocation(program_.name(), "placement"), placement.right, placement.down,
              placement.scale);
  glActiveTexture(GL_TEXTURE1);
  glBindTexture(GL_TEXTURE_2D, caption_.object.name());
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_2D, picture_.object.name());
  glBindVertexArray(no_vertices_.name());
  glDrawArrays(GL_TRIANGLES, 0, 3);
  gl::check("draw the picture");
}

}  // namespace starling::app
