// Sums over the numbers of a particle file as they are stored: no units, scale factor or periodic wrapping.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/io/particle_file.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim {

/// A value is absent where the file lacks the data for it.
struct FileTotals {
  PerType<std::uint64_t> counts{};
  double mass = 0;
  std::optional<Vector3d> centre_of_mass;
  std::optional<double> kinetic;  ///< A type with no velocities counts as at rest, if another has them.
  std::optional<double> thermal;
};

FileTotals totals_of(const ParticleFile& file);

/// Their places. Moving-mesh codes leave such cells behind.
std::vector<std::size_t> massless_gas_in(const ParticleFile& file);

}  // namespace starling::sim
