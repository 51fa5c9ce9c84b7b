// Where the camera is at each moment of a film: the view that the picture keys ask for, the path through the
// key frames, and the thing that it follows.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "render/renderer.hpp"

namespace starling::render {

/// A camera as scenes give it.
struct View {
  sim::Vector3d centre{};  ///< Counted from what is followed.
  double width = 1;
  double tilt = 0;  ///< Degrees
  double azimuth = 0;

  /// `anchor` is where the thing followed is, or the origin.
  static View of(const Camera& camera, const sim::Vector3d& anchor, Size size);
  [[nodiscard]] Camera camera(const sim::Vector3d& anchor, Size size,
                              const sim::PictureSettings& settings) const;
};

/// The path eases in and out at its ends, passes each key frame without a jolt, and never overshoots one.
/// `first` gives what the first key frame leaves out.
View view_at(double time, const View& first, std::span<const sim::detail::KeyFrame> frames);

class Tracker {
 public:
  /// Where the thing is, in the user's units. None if nothing is followed, or it is not there.
  std::optional<sim::Vector3d> find(Renderer& renderer, const sim::detail::ParticleView& particles,
                                    const sim::detail::Followed& followed);

  /// The IDs of some particles in the densest part that was found last. It is preferred from then on, or the
  /// camera would jump between two that are alike.
  std::vector<std::uint64_t> core;

 private:
  sim::Vector3d densest_part(Renderer& renderer, const sim::detail::ParticleView& particles,
                             const Region& region, const Weight& whole);
};

/// What the settings leave open is chosen to frame the particles, or the component that is followed.
View opening_view(Renderer& renderer, const sim::detail::ParticleView& particles, Size size,
                  const sim::PictureSettings& settings, const std::optional<sim::Vector3d>& anchor);

}  // namespace starling::render
