// Draws a simulation's particles where they live, whatever the back end. Between calls no work is queued, so
// the simulation may step. The same particles and camera give the same picture, bit for bit.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "render/camera.hpp"
#include "render/survey.hpp"
#include "sim/particles/particle_view.hpp"
#include "sim/scene/gas_quantities.hpp"

namespace starling::render {

/// The values at the two ends of the gas's colour map, in the user's units.
struct ColourScale {
  double low;
  double high;
};

/// In the user's units.
struct ParticleFacts {
  Index origin;  ///< Its place in the input.
  std::uint64_t id;
  sim::ParticleType type;
  std::uint8_t level;
  double mass;
  sim::Vector3d position;
  sim::Vector3d velocity;
  /// By `GasQuantity`, for those that are fields. Zero for a field that the particle lacks.
  std::array<double, sim::detail::gas_quantities.size()> gas;
};

class Renderer {
 public:
  virtual ~Renderer() = default;

  /// A copy that stays valid until the next, whatever the simulation does.
  [[nodiscard]] virtual sim::detail::ParticleView hold(const sim::detail::ParticleView& particles) = 0;

  /// Needed whenever types or masses have changed, as sinks make them.
  virtual const Survey& survey(const sim::detail::ParticleView& particles) = 0;

  /// A sample of the particles worth looking at, in the user's units, for `Camera::fit`.
  [[nodiscard]] std::vector<sim::Vector3d> subject(const sim::detail::ParticleView& particles) {
    return survey(particles).subject;
  }

  /// The picture is in back-end memory, and valid until the next `draw`.
  virtual Image<const Pixel> draw(const sim::detail::ParticleView& particles, const Camera& camera, Size size,
                                  const sim::PictureSettings& settings) = 0;

  // Of the last picture.

  [[nodiscard]] virtual std::vector<Pixel> download() = 0;

  /// None if it had no gas.
  [[nodiscard]] virtual std::optional<ColourScale> colour_scale() const = 0;

  /// What the colour of gas stands for in each pixel, in the user's units.
  [[nodiscard]] virtual std::vector<double> download_gas_values() = 0;

  /// The mass seen through each pixel, unless it was a slice, in the user's units and before any smoothing
  /// for the eye. A particle counts for at most 1,024 times its layer's mean mass, and a massless one for the
  /// mean.
  [[nodiscard]] virtual std::vector<double> download_mass(Layer layer) = 0;

  /// The particle drawn nearest to a pixel, if any is near.
  [[nodiscard]] virtual std::optional<ParticleFacts> pick(const sim::detail::ParticleView& particles, float x,
                                                          float y) = 0;

  [[nodiscard]] virtual std::optional<ParticleFacts> find(const sim::detail::ParticleView& particles,
                                                          Index origin) = 0;

  /// A few thousand, from all over.
  [[nodiscard]] virtual std::vector<ParticleFacts> sample(const sim::detail::ParticleView& particles) = 0;
};

/// For particles on the same back end as these, which it surveys.

std::unique_ptr<Renderer> make_renderer(const sim::detail::ParticleView& particles);

}  // namespace starling::render
