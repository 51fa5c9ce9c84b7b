// The texture that holds the renderer's picture, and the drawing of it.
#pragma once

#include "app/viewer/gl.hpp"
#include "render/image.hpp"

namespace starling::app {

class Screen {
 public:
  Screen();

  void load(const render::Pixel* host_pixels, render::Size size);
  void load(const gl::Object& pixel_buffer, render::Size size);

  /// Stretches the picture over the part of the window from `left` rightwards.
  void draw(int left, render::Size area) const;

 private:
  gl::Object program_ = gl::make_program("picture.vert", "picture.frag");
  gl::Object no_vertices_ = gl::make_vertex_array();
  gl::Object texture_ = gl::make_texture();
  render::Size size_;

  void fill(GLuint pixel_buffer, const void* pixels, render::Size size);
};

}  // namespace starling::app
