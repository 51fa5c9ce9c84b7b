// The picture beside the panel: its camera, its renderer and its way into OpenGL. Pictures are drawn on
// another thread, from a copy of the particles, and the last one stays up until the next is ready.
#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "app/viewer/display/screen.hpp"
#include "app/viewer/display/window.hpp"
#include "app/viewer/session/session.hpp"
#include "render/output/caption.hpp"

#if STARLING_HAS_CUDA
#include "app/viewer/display/interop.hpp"
#endif

namespace starling::app {

enum class Follow : std::uint8_t { nothing, centre_of_mass, particle };

class Viewport {
 public:
  /// The window must outlive it.
  Viewport(const Window& window, const SessionStatus& status, const sim::detail::ParticleView& particles);

  void steer(const Input& input);
  void fit() { wants_fit_ = true; }
  void follow(Follow what);

  /// While it is, none of the next three may be called.
  [[nodiscard]] bool is_painting() const { return painting_.valid(); }
  /// Copies the particles, if they have changed.
  void take(const SessionStatus& status, const sim::detail::ParticleView& particles);
  /// Begins a new picture if anything has changed. Unless `needs_every_pixel`, a slow one is coarser while
  /// the camera moves.
  void paint(bool needs_every_pixel);
  /// What is up, with its caption.
  [[nodiscard]] std::vector<render::Pixel> download();

  /// Waits for a picture that should be quick, and returns whether a new one went up.
  bool finish_painting();
  void draw();

  [[nodiscard]] bool is_current() const {
    return !is_painting() && !wants_fit_ && !click_ && shown_ == wanted_shot();
  }
  [[nodiscard]] render::Size shown_size() const { return shown_.size; }
  [[nodiscard]] render::Size area() const;
  [[nodiscard]] const render::Camera& camera() const { return camera_; }
  [[nodiscard]] Follow followed() const { return followed_; }
  [[nodiscard]] const std::optional<render::ParticleFacts>& picked() const { return picked_; }
  /// Kept up to date while `wants_sample` is set.
  [[nodiscard]] const std::vector<render::ParticleFacts>& sample() const { return sample_; }
  [[nodiscard]] const std::optional<render::ColourScale>& colour_scale() const { return colour_scale_; }
  /// How pictures reach OpenGL: "CUDA interop", or "upload" and why.
  [[nodiscard]] const std::string& route() const { return route_; }
  /// What the last picture at full size took.
  [[nodiscard]] double milliseconds() const { return milliseconds_; }

  sim::PictureSettings settings;
  bool wants_sample = false;

 private:
  struct Shot {
    std::uint64_t revision = 0;
    render::Camera camera;
    render::Size size;
    sim::PictureSettings settings;

    bool operator==(const Shot&) const = default;
  };

  struct Painted {
    render::Image<const render::Pixel> picture;
    render::Strip caption;
    double milliseconds;
  };

  [[nodiscard]] Shot wanted_shot() const;
  void aim();
  void put_up(const render::Image<const render::Pixel>& picture);

  const Window& window_;
  std::unique_ptr<render::Renderer> renderer_;
  sim::detail::ParticleView held_{};
  std::uint64_t revision_ = 0;
  std::uint64_t casts_ = 0;
  std::optional<std::uint64_t> scenes_;
  std::uint64_t sampled_revision_ = 0;
  double time_ = 0;
  sim::Units units_;
  std::optional<double> redshift_;

  render::Camera camera_;
  bool wants_fit_ = false;
  Follow followed_ = Follow::nothing;
  std::optional<sim::Vector3d> anchor_;  ///< Where the thing followed last was.
  std::optional<Drag> click_;
  std::optional<render::ParticleFacts> picked_;
  std::vector<render::ParticleFacts> sample_;

  Screen screen_;
#if STARLING_HAS_CUDA
  std::optional<Interop> interop_;
#endif
  std::string route_ = "upload (the simulation is on the CPU)";
  Shot shown_;
  render::Strip caption_;
  std::optional<render::ColourScale> colour_scale_;
  double milliseconds_ = 0;
  Clock::time_point last_steered_;
  Shot begun_;
  std::future<Painted> painting_;  ///< Last, so that it ends before the renderer does.
};

}  // namespace starling::app
