#include "sim/generate/tools/grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/generate/tools/populate.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/simulation.hpp"

namespace starling::sim {
namespace {

/// Makes a glass: random points relax under their SPH pressure, and their velocities are reset to zero
/// whenever the kinetic energy stops rising.
std::vector<Vector3d> relax(const Vector3d& sides, const GasSettings& gas, std::uint64_t seed) {
  constexpr std::uint64_t all_steps = 600;
  Particles particles = allocate_particles(std::llround(sides.x * sides.y * sides.z), WithGas::yes);
  populate(particles, {.count = particles.size(), .type = ParticleType::gas}, seed,
           [&](Random& random, std::size_t) {
             return PhasePoint{
                 .position = product(sides, Vector3d{random.uniform(), random.uniform(), random.uniform()})};
           });
  Settings settings;
  settings.gravity.constant = 0;
  settings.gas = {.neighbours = gas.neighbours,
                  .courant = 0.3,
                  .kernel = gas.kernel,
                  .eos = EquationOfState::isothermal,
                  .sound_speed = 1};
  settings.box = {sides, {true, true, true}};
  for (std::uint64_t steps = 0; steps < all_steps;) {
    Simulation simulation(particles, settings, Device::cpu);
    double kinetic = 0;
    simulation.advance({.steps = all_steps - steps}, [&](const StepReport& report) {
      return std::exchange(kinetic, report.kinetic) < report.kinetic;
    });
    steps += simulation.report().step;
    particles.position = simulation.snapshot().position;
  }
  return particles.position;
}

}  // namespace

std::vector<Vector3d> fill_box(const Vector3d& whole_sides, Layout layout, const GasSettings& gas,
                               std::uint64_t seed, const detail::Communicator& ranks) {
  constexpr double longest_glass = 14;
  require_room_for(static_cast<std::uint64_t>(std::min(
                       whole_sides.x * whole_sides.y * whole_sides.z * std::pow(cell_side(layout), 3), 1e19)),
                   ranks);
  const auto copies_along = [&](double side) {
    return static_cast<int>(layout == Layout::glass ? std::ceil(side / longest_glass) : side);
  };
  const Vector<int> copies{copies_along(whole_sides.x), copies_along(whole_sides.y),
                           copies_along(whole_sides.z)};
  const Vector3d sides{whole_sides.x / copies.x, whole_sides.y / copies.y, whole_sides.z / copies.z};
  std::vector<Vector3d> block{{0.5, 0.5, 0.5}};
  if (layout == Layout::close_packed) {
    block = {{0.25, 0.25, 0.25}, {0.25, 0.75, 0.75}, {0.75, 0.25, 0.75}, {0.75, 0.75, 0.25}};
  } else if (layout == Layout::glass) {
    block = relax(sides, gas, seed);
  }

  const detail::Stretch slice = ranks.even_slices(block.size() * copies.x * copies.y * copies.z).own();
  std::vector<Vector3d> points;
  points.reserve(slice.size());
  for (std::uint64_t place = slice.first; place < slice.end; ++place) {
    const std::uint64_t number = place / block.size();
    const Vector<std::uint64_t> copy{number / copies.z / copies.y, number / copies.z % copies.y,
                                     number % copies.z};
    points.push_back(block[place % block.size()] + product(sides, vector_cast<double>(copy)));
  }
  return points;
}

}  // namespace starling::sim
