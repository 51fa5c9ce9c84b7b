// The gas lies on a sunflower spiral, which is far smoother than a random sample. Its surface density falls
// as 1 / R.
#include <cmath>
#include <numbers>

#include "sim/generate/gas/gas_problems.hpp"
#include "sim/generate/tools/curve.hpp"
#include "sim/math/rotation.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {

Particles generate_planet_disc(const ModelRequest& request) {
  constexpr double inner = 0.4;
  constexpr double outer = 2.5;
  constexpr double disc_mass = 1e-3;
  constexpr double turn = 0.754877666246693;  // 1 / plastic number. Multiples of it and of its square give
                                              // a low-discrepancy sequence in angle and height.
  const double constant = request.gravitational_constant;
  const GasSettings& gas = request.gas;
  const Curve height =
      Curve::of(evenly_spaced(-4, 4, 801), [](double z) { return std::exp(-z * z / 2); }).quantiles();

  Particles particles = allocate_particles(request.count + 2, WithGas::yes, request.ranks);
  const std::uint64_t first = detail::slices_of(particles).own().first;
  populate(particles, {.count = request.count, .type = ParticleType::gas, .mass = disc_mass}, request.seed,
           [&](Random&, std::size_t i) {
             const double place = static_cast<double>(i) + 0.5;
             const double radius = inner + ((outer - inner) * place / static_cast<double>(request.count));
             const double sound_speed = gas.sound_speed * std::pow(radius, -gas.sound_speed_slope);
             const double z = sound_speed * radius * std::sqrt(radius / constant) *
                              height(std::fmod(place * turn * turn, 1));
             // The pressure gradient makes the rotation sub-Keplerian (Nelson, Gressel & Umurhan 2013, MNRAS
             // 435, 2610, eq. 13). With c² ~ R^q and a mid-plane density ~ R^p, where p = -5/2 - q/2 here,
             //
             //   v² = (G M / R) (1 + q - q R / sqrt(R² + z²)) + (p + q) c².
             const double q = -2 * gas.sound_speed_slope;
             const double speed_squared =
                 (constant / radius * (1 + q - (q * radius / std::hypot(radius, z)))) +
                 ((q / 2 - 2.5) * sound_speed * sound_speed);
             const double angle = 2 * std::numbers::pi * std::fmod(place * turn, 1);
             particles.internal_energy[i - first] = sound_speed * sound_speed / (gas.gamma - 1);
             return PhasePoint{turned_about_z({radius, 0, z}, angle),
                               turned_about_z({0, std::sqrt(std::max(speed_squared, 0.0)), 0}, angle)};
           });

  const double planet = request.planet;
  const PhasePoint orbit{{1, 0, 0}, {0, std::sqrt(constant * (1 + planet)), 0}};
  const auto add_body = [&](std::size_t place, double mass, double share) {
    populate(particles, {.first = place, .count = 1, .type = ParticleType::sink, .mass = mass}, request.seed,
             [&](Random&, std::size_t) { return share / (1 + planet) * orbit; });
  };
  add_body(request.count, 1, -planet);
  add_body(request.count + 1, planet, 1);
  return particles;
}

}  // namespace starling::sim
