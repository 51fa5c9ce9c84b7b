// Concentric shells, as in SEAGen (Kegerreis et al. 2019, MNRAS 487, 5029), but each is a Fibonacci spiral
// that is turned at random. A cut lattice would ring.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sim/generate/models.hpp"
#include "sim/generate/tools/curve.hpp"
#include "sim/generate/tools/populate.hpp"
#include "sim/math/rotation.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim::detail {
namespace {

struct Shell {
  std::uint64_t first;
  std::uint64_t count;
  double radius;
  double energy;
  double density;
};

/// `layer` lies on `under`, and has the particles of `all`.
std::vector<Shell> shells_in(std::span<const Zone> layer, Zone under, const sim::Population& all) {
  const double each = all.mass / static_cast<double>(all.count);
  // By the number of particles below.
  std::vector<double> particles{0};
  std::vector<double> cubes{std::pow(under.radius, 3)};
  std::vector<double> spacings{0};
  std::vector<double> energies{0};
  std::vector<double> densities{0};
  for (const Zone& zone : layer) {
    const double held = (zone.mass_within - under.mass_within) / each;
    particles.push_back(particles.back() + held);
    cubes.push_back(std::pow(zone.radius, 3));
    spacings.push_back(spacings.back() + (zone.radius - under.radius) * std::cbrt(zone.density / each));
    energies.push_back(energies.back() + held * zone.energy);
    densities.push_back(densities.back() + held * zone.density);
    under = zone;
  }
  const Curve particles_below(spacings, particles);
  const Curve cube_of(particles, cubes);
  const Curve energy_below(particles, energies);
  const Curve density_below(particles, densities);
  const int number = std::max(1, static_cast<int>(std::lround(spacings.back())));
  std::vector<Shell> shells;
  double low = 0;
  for (int shell = 1; shell <= number; ++shell) {
    const double high = std::round(particles_below(spacings.back() * shell / number));
    if (high == low) continue;
    shells.push_back({all.first + static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(high - low),
                      std::cbrt(cube_of((low + high) / 2)),
                      (energy_below(high) - energy_below(low)) / (high - low),
                      (density_below(high) - density_below(low)) / (high - low)});
    low = high;
  }
  return shells;
}

Vector3d place_in(const Shell& shell, std::uint64_t place, std::uint64_t seed) {
  constexpr double golden_turn = std::numbers::phi - 1;
  const auto along = static_cast<double>(place - shell.first);
  const double z = 1 - (2 * along + 1) / static_cast<double>(shell.count);
  Random random(~seed, shell.first);
  const double twist = random.angle();
  const double tilt = std::acos(2 * random.uniform() - 1);
  const Vector3d on_spiral = turned_about_z({std::sqrt(1 - z * z), 0, z},
                                            twist + 2 * std::numbers::pi * std::fmod(along * golden_turn, 1));
  return shell.radius * turned_about_z(turned_about_x(on_spiral, tilt), random.angle());
}

}  // namespace

Particles sample_in_shells(const Structure& structure, const ModelRequest& request) {
  Particles particles = allocate_particles(request.count, WithGas::yes, request.ranks);
  const std::uint64_t first_own = slices_of(particles).own().first;
  std::vector<double> materials(particles.size());
  particles.density.resize(particles.size());
  sim::Population layer{.type = ParticleType::gas};
  Zone under{};
  for (auto bottom = structure.begin(); bottom != structure.end(); under = bottom[-1]) {
    const auto top = std::find_if(bottom, structure.end(),
                                  [&](const Zone& zone) { return zone.material != bottom->material; });
    layer.first += layer.count;
    layer.count = std::llround(static_cast<double>(request.count) * top[-1].mass_within /
                               structure.back().mass_within) -
                  layer.first;
    layer.mass = top[-1].mass_within - under.mass_within;
    if (layer.count == 0)
      throw std::runtime_error(fmt::format(
          "its layer of material {} would have no particle; raise generate.count", bottom->material));
    const std::vector<Shell> shells = shells_in({bottom, top}, under, layer);
    populate(particles, layer, request.seed, [&](Random& /*own*/, std::size_t place) {
      const Shell& shell = std::ranges::upper_bound(shells, place, {}, &Shell::first)[-1];
      particles.internal_energy[place - first_own] = shell.energy;
      particles.density[place - first_own] = shell.density;
      materials[place - first_own] = static_cast<double>(bottom->material);
      return PhasePoint{.position = place_in(shell, place, request.seed)};
    });
    bottom = top;
  }
  if (request.gas.eos == EquationOfState::materials) particles.extra["material"] = std::move(materials);
  move_to_centre_of_mass(particles);
  return particles;
}

}  // namespace starling::sim::detail
