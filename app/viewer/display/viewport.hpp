// The picture beside the panel. Pictures are drawn on another thread, from a copy of the particles, and the
// last one stays up until the next is ready.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>

#include "app/viewer/display/halo_rings.hpp"
#include "app/viewer/display/rig.hpp"
#include "app/viewer/display/surface.hpp"
#include "app/viewer/display/trails.hpp"
#include "app/viewer/session/pace.hpp"
#include "app/viewer/session/status.hpp"
#include "render/output/picture.hpp"
#include "render/particle_copy.hpp"

namespace starling::app {

class Viewport {
 public:
  /// Is called on the painting thread, and returns what to tell the user, if anything.
  using Delivery = std::function<std::string(std::span<const render::Pixel>)>;

  /// The surface must outlive it.
  explicit Viewport(Surface& surface) : surface_(surface) {}

  void steer(const Input& input);

  /// While it is, none of the next three may be called.
  [[nodiscard]] bool is_painting() const { return painting_.valid(); }
  /// Copies the particles, if they have changed.
  void take(const SessionStatus& status, const sim::detail::ParticleView& particles);
  /// The next picture is also made at this size, with its caption.
  void order(render::Size size, Delivery delivery) { orders_.emplace_back(size, std::move(delivery)); }
  /// Begins a new picture if anything has changed. A slow one is coarser while the camera moves.
  void paint();

  /// Waits for a picture that should be quick, and returns whether a new one went up.
  bool finish_painting();
  /// From the deliveries since the last call.
  std::vector<std::string> take_messages() { return std::exchange(messages_, {}); }
  /// A long step can hold up the next picture, so the last one follows pans and zooms meanwhile.
  [[nodiscard]] Placement placement() const;

  [[nodiscard]] bool is_current() const {
    return !renderer_ ||
           (!is_painting() && rig.is_aimed() && !click_ && orders_.empty() && shown_ == wanted_shot());
  }
  [[nodiscard]] render::Size area() const { return surface_.area(); }
  /// For positions in the user's units, in a picture of this size.
  [[nodiscard]] render::Projection projection(render::Size size) const {
    return rig.camera().projection(size, 1, box_);
  }
  [[nodiscard]] const sim::detail::PeriodicBox& box() const { return box_; }
  [[nodiscard]] const Trails& trails() const { return trails_; }
  /// Kept up to date while `wants_sample` is set.
  [[nodiscard]] const std::vector<render::ParticleFacts>& sample() const { return sample_; }
  [[nodiscard]] const std::optional<render::ColourScale>& colour_scale() const { return colour_scale_; }
  [[nodiscard]] bool shows_nothing() const { return shows_nothing_; }
  [[nodiscard]] std::string route() const { return surface_.route(); }
  /// What the last picture at full size took.
  [[nodiscard]] double milliseconds() const { return milliseconds_; }

  Rig rig;
  HaloRings haloes;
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
    bool is_empty;
    std::vector<std::string> messages = {};
    std::optional<sim::Particles> matter = {};  ///< For the halo finder.
  };

  using Orders = std::vector<std::pair<render::Size, Delivery>>;

  [[nodiscard]] Shot wanted_shot() const;
  Painted draw(const Shot& shot, render::Size full, const Orders& orders, const Rig& aimed,
               bool seeks_haloes);

  Surface& surface_;
  std::unique_ptr<render::ParticleCopy> copy_;
  std::unique_ptr<render::Renderer> renderer_;
  std::unique_ptr<render::Renderer> orders_renderer_;  ///< Its own, so that neither keeps changing its size.
  sim::detail::ParticleView held_{};
  std::uint64_t revision_ = 0;
  std::uint64_t casts_ = 0;
  std::uint64_t editions_ = 0;
  std::optional<std::uint64_t> scenes_;
  render::Occasion occasion_;
  sim::detail::PeriodicBox box_;

  std::optional<Drag> click_;
  Trails trails_;
  std::vector<render::ParticleFacts> sample_;
  std::uint64_t sampled_revision_ = 0;
  Clock::time_point last_sampled_;
  Orders orders_;
  std::vector<std::string> messages_;

  Shot shown_;
  std::optional<render::ColourScale> colour_scale_;
  bool shows_nothing_ = false;
  double milliseconds_ = 0;
  Clock::time_point last_steered_;
  Shot begun_;
  std::future<Painted> painting_;  ///< Last, so that it ends before the renderer does.
};

}  // namespace starling::app
