// The picture beside the panel: its camera, its renderer and its way into OpenGL.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "app/viewer/screen.hpp"
#include "app/viewer/session.hpp"
#include "app/viewer/window.hpp"
#include "render/renderer.hpp"

#if STARLING_HAS_CUDA
#include "app/viewer/interop.hpp"
#endif

namespace starling::app {

class Viewport {
 public:
  /// The window and the session must outlive it.
  Viewport(const Window& window, const Session& session);

  void steer(const Input& input);
  void fit();

  /// Renders anew only if the particles, the camera or the size have changed.
  void draw();

  /// How pictures reach OpenGL: "CUDA interop", or "upload" and why.
  [[nodiscard]] const std::string& route() const { return route_; }
  /// What the last new picture took, route included.
  [[nodiscard]] double milliseconds() const { return milliseconds_; }

 private:
  struct Shot {
    std::uint64_t revision;
    render::Camera camera;
    render::Size size;

    bool operator==(const Shot&) const = default;
  };

  [[nodiscard]] render::Size area() const;
  void render(const Shot& shot);

  const Window& window_;
  const Session& session_;
  std::unique_ptr<render::Renderer> renderer_;
  render::Camera camera_;
  Screen screen_;
#if STARLING_HAS_CUDA
  std::optional<Interop> interop_;
#endif
  std::string route_ = "upload (the simulation is on the CPU)";
  std::optional<Shot> shown_;
  double milliseconds_ = 0;
};

}  // namespace starling::app
