// A thin disc about a star or a close pair, with planets on circular orbits. The gas lies on a sunflower
// spiral, which is far smoother than a random sample. Its surface density is a power of the radius.
#include <cmath>
#include <numbers>
#include <numeric>

#include "sim/generate/gas/gas_problems.hpp"
#include "sim/generate/tools/curve.hpp"
#include "sim/math/rotation.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {
namespace {

struct AccretionDisc : GasDiscRequest {
  double slope;
  double constant;
  GasSettings gas;
  double central_mass = std::reduce(stars.begin(), stars.end());

  [[nodiscard]] double radius_holding(double share) const {
    const double power = 2 - slope;
    if (power < 1e-6) return inner_radius * std::pow(outer_radius / inner_radius, share);
    return std::pow(std::lerp(std::pow(inner_radius, power), std::pow(outer_radius, power), share),
                    1 / power);
  }
  [[nodiscard]] double sound_speed_at(double radius) const {
    return gas.sound_speed * std::pow(radius, -gas.sound_speed_slope);
  }
  [[nodiscard]] double height_at(double radius) const {
    return sound_speed_at(radius) * radius * std::sqrt(radius / (constant * central_mass));
  }

  /// What the disc's own pull adds to the square of the circular speed. Its thickness softens that.
  [[nodiscard]] double own_speed_squared(double radius) const {
    constexpr int rings = 400;
    constexpr int angles = 200;
    double pull = 0;
    for (int ring = 0; ring < rings; ++ring) {
      const double other = radius_holding((ring + 0.5) / rings);
      const double softening = std::max(height_at(std::sqrt(radius * other)), 0.01 * radius);
      for (int angle = 0; angle < angles; ++angle) {
        const Vector3d apart = Vector3d{radius, 0, softening} -
                               turned_about_z({other, 0, 0}, std::numbers::pi * (angle + 0.5) / angles);
        pull += apart.x / std::pow(dot(apart, apart), 1.5);
      }
    }
    return constant * mass * radius * pull / (rings * angles);
  }

  /// What a pair's quadrupole adds.
  [[nodiscard]] double pairs_speed_squared(double radius) const {
    return stars.size() < 2 ? 0
                            : 0.75 * constant * stars[0] * stars[1] / central_mass * separation * separation /
                                  std::pow(radius, 3);
  }
};

void require_possible(const AccretionDisc& disc) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw std::runtime_error(rule);
  };
  require(disc.inner_radius < disc.outer_radius,
          "generate.inner_radius must be less than generate.outer_radius");
  require(disc.stars.size() == 1 || disc.stars.size() == 2,
          "generate.stars takes one mass or two; further stars can be components");
  require((disc.stars.size() == 2) == (disc.separation > 0),
          "generate.separation is for two generate.stars, which need it");
  require(disc.separation < disc.inner_radius, "generate.separation must be less than generate.inner_radius");
  require(disc.planets.size() == disc.orbits.size(),
          "generate.orbits needs a radius for each of generate.planets");
  require(std::ranges::all_of(disc.orbits, [&](double orbit) { return orbit > disc.separation; }),
          "generate.orbits must lie outside generate.separation");
}

/// The stars come first. Their centre of mass with the planets is at rest at the origin.
std::vector<Body> bodies_of(const AccretionDisc& disc, const Curve& more_speed_squared) {
  const auto circling = [&](double radius, double mass, double more, double angle) {
    return PhasePoint{
        turned_about_z({radius, 0, 0}, angle),
        turned_about_z({0, std::sqrt(std::max(disc.constant * mass / radius + more, 0.0)), 0}, angle)};
  };
  std::vector<Body> bodies{{disc.stars[0]}};
  if (disc.stars.size() == 2) {
    const PhasePoint apart = circling(disc.separation, disc.central_mass, 0, 0);
    bodies = {{disc.stars[0], -disc.stars[1] / disc.central_mass * apart},
              {disc.stars[1], disc.stars[0] / disc.central_mass * apart}};
  }
  double mass = disc.central_mass;
  PhasePoint moment;
  for (std::size_t k = 0; k < disc.planets.size(); ++k) {
    const double golden_angle = 2 * std::numbers::pi / std::numbers::phi;
    const double radius = disc.orbits[k];
    bodies.push_back(
        {disc.planets[k], circling(radius, disc.central_mass + disc.planets[k], more_speed_squared(radius),
                                   golden_angle * static_cast<double>(k))});
    mass += disc.planets[k];
    moment = moment + disc.planets[k] * bodies.back().centre;
  }
  for (Body& body : bodies) body.centre = body.centre - 1 / mass * moment;
  return bodies;
}

/// `more_speed_squared` is what turns it faster than a point would.
Particles sample(const AccretionDisc& disc, const Curve& more_speed_squared, const ModelRequest& request) {
  constexpr double turn = 0.754877666246693;  // 1 / plastic number. Multiples of it and of its square give
                                              // a low-discrepancy sequence in angle and height.
  const Curve height =
      Curve::of(evenly_spaced(-4, 4, 801), [](double z) { return std::exp(-z * z / 2); }).quantiles();
  const std::vector<Body> bodies = bodies_of(disc, more_speed_squared);
  Particles particles = allocate_particles(request.count + bodies.size(), WithGas::yes, request.ranks);
  const std::uint64_t first = detail::slices_of(particles).own().first;
  populate(particles, {.count = request.count, .type = ParticleType::gas, .mass = disc.mass}, request.seed,
           [&](Random&, std::size_t i) {
             const double place = static_cast<double>(i) + 0.5;
             const double radius = disc.radius_holding(place / static_cast<double>(request.count));
             const double sound_speed = disc.sound_speed_at(radius);
             const double z = disc.height_at(radius) * height(std::fmod(place * turn * turn, 1));
             // The pressure gradient makes the rotation sub-Keplerian (Nelson, Gressel & Umurhan 2013, MNRAS
             // 435, 2610, eq. 13). With c² ~ R^q and a mid-plane density ~ R^p,
             //
             //   v² = (G M / R) (1 + q - q R / sqrt(R² + z²)) + (p + q) c².
             const double q = -2 * disc.gas.sound_speed_slope;
             const double p = -disc.slope - (3 + q) / 2;
             const double speed_squared =
                 disc.constant * disc.central_mass / radius * (1 + q - q * radius / std::hypot(radius, z)) +
                 (p + q) * sound_speed * sound_speed + more_speed_squared(radius);
             const double angle = 2 * std::numbers::pi * std::fmod(place * turn, 1);
             particles.internal_energy[i - first] = sound_speed * sound_speed / (disc.gas.gamma - 1);
             return PhasePoint{turned_about_z({radius, 0, z}, angle),
                               turned_about_z({0, std::sqrt(std::max(speed_squared, 0.0)), 0}, angle)};
           });
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    populate(particles,
             {.first = request.count + k, .count = 1, .type = ParticleType::sink, .mass = bodies[k].mass},
             request.seed, [&](Random&, std::size_t) { return bodies[k].centre; });
  }
  return particles;
}

}  // namespace

Particles generate_gas_disc(const ModelRequest& request) {
  const AccretionDisc disc{request.gas_disc, request.slope, request.gravitational_constant, request.gas};
  require_possible(disc);
  std::vector<double> radii = geometrically_spaced(disc.inner_radius, disc.outer_radius, 128);
  radii.insert(radii.end(), disc.orbits.begin(), disc.orbits.end());
  std::ranges::sort(radii);
  return sample(disc,
                Curve::of(radii,
                          [&](double radius) {
                            return disc.own_speed_squared(radius) + disc.pairs_speed_squared(radius);
                          }),
                request);
}

/// It is too light for its own pull to count.
Particles generate_planet_disc(const ModelRequest& request) {
  const AccretionDisc disc{
      {.planets = {request.planet}, .orbits = {1}}, 1, request.gravitational_constant, request.gas};
  return sample(disc, Curve({0, 1}, {0, 0}), request);
}

}  // namespace starling::sim
