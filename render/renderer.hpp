// Draws a simulation's particles where they live, whatever the back end. Between calls no work is queued, so
// the simulation may step. The same particles and camera give the same picture, bit for bit.
// Several ranks make every call together, and each gets the picture of all their particles.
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

/// Of the two ends of a logarithmic colour map that is chosen for the user.
inline constexpr double widest_colour_ratio = 3000;

/// The values at the two ends of the colour map, in the user's units. Both are zero if nothing has a value.
struct ColourScale {
  double low;
  double high;
  std::optional<sim::GasQuantity> of_points = {};  ///< What they show. None if the map is the gas's.
  std::uint64_t labels = 0;  ///< In place of the ends: a bit for each label that is there.
  bool has_kelvin = false;   ///< Whether a temperature is in kelvin, and not P / rho.
};

/// Some of the particles, in the back end's units.
struct Region {
  static constexpr std::uint64_t any_component = ~std::uint64_t{0};

  std::uint64_t component = any_component;
  sim::Vector3d centre = {};
  double radius = 0;              ///< Where the weights fade to nothing. With zero, none fades.
  bool counts_particles = false;  ///< Takes each mass for 1.
};

struct Weight {
  double mass = 0;
  sim::Vector3d moment = {};  ///< About the region's centre.

  [[nodiscard]] sim::Vector3d shift() const { return mass > 0 ? 1 / mass * moment : sim::Vector3d{}; }

  STARLING_INLINE friend Weight operator+(const Weight& a, const Weight& b) {
    return {a.mass + b.mass, a.moment + b.moment};
  }
};

/// One of a sample, in the back end's units.
struct Speck {
  std::uint64_t id;
  sim::Vector3d position;
  double mass;  ///< That it stands for.
};

inline constexpr Index usual_specks = 2048;

/// In the user's units.
struct ParticleFacts {
  Index origin;  ///< Its place in the input.
  std::uint64_t id;
  sim::ParticleType type;
  std::uint8_t level;
  double mass;
  sim::Vector3d position;
  sim::Vector3d velocity;
  sim::Vector3d pull;  ///< The acceleration from the other particles' gravity.
  /// By `GasQuantity`, for those that are fields. Zero for a field that the particle lacks.
  std::array<double, sim::detail::gas_quantities.size()> gas;
};

class Renderer {
 public:
  virtual ~Renderer() = default;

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

  /// About how many particles it showed.
  [[nodiscard]] virtual double seen() = 0;

  /// None if nothing had a quantity's colours.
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
                                                          std::uint64_t id) = 0;

  /// A few thousand, from all over.
  [[nodiscard]] virtual std::vector<ParticleFacts> sample(const sim::detail::ParticleView& particles) = 0;

  [[nodiscard]] virtual Weight weigh(const sim::detail::ParticleView& particles, const Region& region) = 0;

  /// About one for each `quantum` of mass, which must not give more than `usual_specks`. A particle's ID and
  /// mass decide whether it is among them, so they are the same ones from frame to frame.
  [[nodiscard]] virtual std::vector<Speck> sample_by_mass(const sim::detail::ParticleView& particles,
                                                          const Region& region, double quantum) = 0;
};

/// For particles on the same back end as these, which it surveys.
std::unique_ptr<Renderer> make_renderer(const sim::detail::ParticleView& particles);

}  // namespace starling::render
