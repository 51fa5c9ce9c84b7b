// The textures that hold the renderer's picture and its caption, and the drawing of them.
#pragma once

#include "app/viewer/display/gl.hpp"
#include "app/viewer/display/surface.hpp"

namespace starling::app {

class Screen {
 public:
  void load(const render::Pixel* host_pixels, render::Size size) { picture_.fill(0, host_pixels, size); }
  void load(const gl::Object& pixel_buffer, render::Size size) {
    picture_.fill(pixel_buffer.name(), nullptr, size);
  }
  /// It may be empty.
  void load_caption(const render::Pixel* host_pixels, render::Size size) {
    caption_.fill(0, host_pixels, size);
  }

  /// Stretches the picture over the part of the window from `left` rightwards, and clears the rest for the
  /// panel.
  void draw(int left, render::Size area, const Placement& placement) const;

 private:
  struct Texture {
    Texture();
    void fill(GLuint pixel_buffer, const void* pixels, render::Size new_size);

    gl::Object object = gl::make_texture();
    render::Size size;
  };

  gl::Object program_ = gl::make_program("picture.vert", "picture.frag");
  gl::Object no_vertices_ = gl::make_vertex_array();
  Texture picture_;
  Texture caption_;
};

}  // namespace starling::app
