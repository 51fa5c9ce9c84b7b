// Owners of OpenGL objects, and error checks. The context must outlive the objects.
#pragma once

#include <epoxy/gl.h>

#include <map>
#include <string_view>
#include <utility>

namespace starling::app::gl {

/// Throws "OpenGL failed to <action>" if any call since the last check did. OpenGL keeps an error until it is
/// asked, so one check ends each group of calls.
void check(std::string_view action);

class Object {
 public:
  using Deleter = void (*)(GLuint);

  Object(GLuint name, Deleter deleter) : name_(name), deleter_(deleter) {}
  Object(Object&& other) noexcept : name_(std::exchange(other.name_, 0)), deleter_(other.deleter_) {}
  Object& operator=(Object&&) = delete;
  ~Object() {
    if (name_ != 0) deleter_(name_);
  }

  [[nodiscard]] GLuint name() const { return name_; }

 private:
  GLuint name_;
  Deleter deleter_;
};

Object make_buffer();
Object make_texture();
Object make_vertex_array();

/// Takes the names of two files in `shaders`. Throws with the compiler's message.
Object make_program(std::string_view vertex_file, std::string_view fragment_file);

namespace detail {
const std::map<std::string_view, std::string_view>& shader_files();
}

}  // namespace starling::app::gl
