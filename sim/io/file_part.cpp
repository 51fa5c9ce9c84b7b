#include "sim/io/file_part.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/particles/allocate.hpp"

namespace starling::sim::detail {

Particles allocate_by_type(const PerType<std::uint64_t>& counts) {
  const bool has_gas = counts[index_of(ParticleType::gas)] > 0;
  Particles particles = allocate_particles(std::reduce(counts.begin(), counts.end()), WithGas{has_gas});
  auto next = particles.type.begin();
  for (std::size_t type = 0; type < particle_types; ++type) {
    next = std::fill_n(next, counts[type], static_cast<ParticleType>(type));
  }
  return particles;
}

bool looks_comoving(double time, double redshift, double matter_density) {
  const bool time_is_scale_factor = std::abs((time * (1 + redshift)) - 1) < 1e-3;
  const bool in_the_past = redshift > 1e-6;
  const bool has_cosmology = matter_density > 0;
  // Each sign turns up alone in ordinary files: a time of 1, say, or a cosmology left in a parameter file.
  return (time_is_scale_factor && (in_the_past || has_cosmology)) || (in_the_past && has_cosmology);
}

}  // namespace starling::sim::detail
