// Fills particles from a distribution, in parallel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/generate/tools/random.hpp"
#include "sim/math/phase_point.hpp"
#include "sim/particles/slices.hpp"

namespace starling::sim {

/// A run of particles of one type that share a mass equally.
struct Population {
  std::size_t first = 0;
  std::size_t count = 0;
  ParticleType type = ParticleType::halo;
  double mass = 1;
  double internal_energy = 0;
};

/// Calls `PhasePoint draw(Random&, std::size_t place)` once for each particle of the population, on the rank
/// that has it. Places count over all ranks.
template <class Draw>
void populate(Particles& particles, const Population& population, std::uint64_t seed, const Draw& draw) {
  const detail::Stretch slice = detail::slices_of(particles).own();
  const detail::Stretch own = slice.part_of({population.first, population.first + population.count});
#pragma omp parallel for schedule(static)
  for (std::size_t i = own.first; i < own.end; ++i) {
    particles.type[i] = population.type;
    particles.id[i] = slice.first + i + 1;
    particles.mass[i] = population.mass / static_cast<double>(population.count);
    if (population.type == ParticleType::gas) particles.internal_energy[i] = population.internal_energy;
    Random random(seed, particles.id[i]);
    const PhasePoint point = draw(random, slice.first + i);
    particles.position[i] = point.position;
    particles.velocity[i] = point.velocity;
  }
}

/// An isotropic sphere, from `radius_holding(share of the mass)` and `draw_speed(radius, Random&)`. Pairs
/// start opposite each other, or the few farthest particles would pull the centre of mass out of the core.
template <class Radius, class Speed>
void populate_sphere(Particles& particles, std::uint64_t seed, const Radius& radius_holding,
                     const Speed& draw_speed) {
  populate(particles, {.count = detail::total_count(particles)}, seed, [&](Random& random, std::size_t i) {
    Random of_pair(~seed, i / 2);
    const double r = radius_holding(of_pair.uniform());
    const double speed = draw_speed(r, random);
    return PhasePoint{.position = (i % 2 == 0 ? r : -r) * of_pair.direction(),
                      .velocity = speed * random.direction()};
  });
}

/// Takes out the offset and the drift that a finite sample has by chance.
inline void move_to_centre_of_mass(Particles& particles) {
  const double mass = detail::total_mass(particles);
  const PhasePoint moment = particles.ranks.in_turn(PhasePoint{}, [&](PhasePoint& sum) {
    for (std::size_t i = 0; i < particles.size(); ++i)  // One thread, for one order of summation.
      sum = sum + particles.mass[i] * PhasePoint{particles.position[i], particles.velocity[i]};
  });
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < particles.size(); ++i) {
    particles.position[i] -= (1 / mass) * moment.position;
    particles.velocity[i] -= (1 / mass) * moment.velocity;
  }
}

}  // namespace starling::sim
