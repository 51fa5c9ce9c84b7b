#include "app/viewer/display/gl.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>

namespace starling::app::gl {
namespace {

/// Shaders and programs report in the same way, through different functions.
void require(GLuint name, GLenum status, PFNGLGETSHADERIVPROC get, PFNGLGETSHADERINFOLOGPROC get_log,
             std::string_view file) {
  GLint succeeded = GL_FALSE;
  get(name, status, &succeeded);
  check("build a shader");
  if (succeeded == GL_TRUE) return;
  std::array<char, 1024> log{};
  get_log(name, log.size(), nullptr, log.data());
  const std::string_view text(log.data());
  throw std::runtime_error(fmt::format("OpenGL rejected {}: {}", file, text.substr(0, text.find('\n'))));
}

Object compile(GLenum stage, std::string_view file) {
  Object shader(glCreateShader(stage), [](GLuint name) { glDeleteShader(name); });
  const std::string_view source = detail::shader_files().at(file);
  const char* text = source.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): the length follows
  const auto length = static_cast<GLint>(source.size());
  glShaderSource(shader.name(), 1, &text, &length);
  glCompileShader(shader.name());
  require(shader.name(), GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog, file);
  return shader;
}

Object generate(PFNGLGENBUFFERSPROC generator, Object::Deleter deleter) {
  GLuint name = 0;
  generator(1, &name);
  check("create an object");
  return {name, deleter};
}

}  // namespace

void check(std::string_view action) {
  const GLenum error = glGetError();
  if (error == GL_NO_ERROR) return;
  throw std::runtime_error(
      fmt::format("OpenGL failed to {}: {}", action,
                  error == GL_OUT_OF_MEMORY ? "out of memory" : fmt::format("error {:#x}", error)));
}

Object make_buffer() {
  return generate(glGenBuffers, [](GLuint name) { glDeleteBuffers(1, &name); });
}

Object make_texture() {
  return generate(glGenTextures, [](GLuint name) { glDeleteTextures(1, &name); });
}

Object make_vertex_array() {
  return generate(glGenVertexArrays, [](GLuint name) { glDeleteVertexArrays(1, &name); });
}

Object make_program(std::string_view vertex_file, std::string_view fragment_file) {
  Object program(glCreateProgram(), [](GLuint name) { glDeleteProgram(name); });
  const Object vertex = compile(GL_VERTEX_SHADER, vertex_file);
  const Object fragment = compile(GL_FRAGMENT_SHADER, fragment_file);
  glAttachShader(program.name(), vertex.name());
  glAttachShader(program.name(), fragment.name());
  glLinkProgram(program.name());
  require(program.name(), GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog, fragment_file);
  return program;
}

}  // namespace starling::app::gl
