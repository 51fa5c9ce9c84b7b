// What a simulation tells about each step, in the user's units.
#pragma once

#include <cstdint>

#include "sim/math/vector.hpp"

namespace starling::sim {

/// Milliseconds on the back end's own clock.
struct StageTimes {
  double integrate = 0;  ///< Kicks, drift, keys and totals.
  double sort = 0;       ///< The sort, and reordering the particles.
  double tree = 0;       ///< Leaves, parents and their links.
  double moments = 0;    ///< Centres, sizes and multipoles.
  double far_field = 0;
  double near_field = 0;  ///< On the CPU, the far field too: one walk does both.
  double gas_density = 0;
  double gas_forces = 0;

  [[nodiscard]] double build() const { return sort + tree + moments; }
  [[nodiscard]] double gravity() const { return far_field + near_field; }
  [[nodiscard]] double total() const { return integrate + build() + gravity() + gas_density + gas_forces; }
};

struct StepReport {
  std::uint64_t step = 0;
  double time = 0;
  double time_step = 0;  ///< The step that led here; zero at the start.

  double kinetic = 0;
  double potential = 0;
  double thermal = 0;
  Vector3d momentum{};
  Vector3d angular_momentum{};  ///< About the origin.

  std::uint32_t leaves = 0;
  std::uint32_t nodes = 0;
  StageTimes milliseconds;  ///< Of all the substeps.

  std::uint64_t substeps = 0;  ///< More than one only with block steps.
  std::uint64_t rebuilds = 0;  ///< The substeps that sorted the particles and built a new tree.
  std::uint64_t updates = 0;   ///< How often a particle got a force.

  double floor_energy = 0;  ///< Added since the start, to keep internal energies from falling below zero.
  double largest_smoothing_length = 0;
  std::uint32_t lacking_neighbours =
      0;  ///< Gas particles with too few, even at the longest smoothing length.

  [[nodiscard]] double total_energy() const { return kinetic + potential + thermal; }
};

/// |a - a_exact| / |a_exact| over a sample of particles, against a direct sum in double precision.
struct ForceError {
  std::uint32_t samples = 0;
  double median = 0;
  double p99 = 0;
  double largest = 0;
};

}  // namespace starling::sim
