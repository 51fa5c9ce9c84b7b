#include "sim/io/readers/file_part.hpp"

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

void guess_whether_comoving(ParticleFile& file) {
  // A comoving run keeps the scale factor where the time would be, and that is never zero.
  const double time = file.particles.time;
  const bool time_is_scale_factor = std::abs((time * (1 + file.cosmology.redshift)) - 1) < 1e-3;
  const bool in_the_past = file.cosmology.redshift > 1e-6;
  const bool has_cosmology = file.cosmology.omega_matter > 0;
  // Each sign turns up alone in ordinary files: a time of 1, say, or a cosmology left in a parameter file.
  file.comoving = in_the_past ? time_is_scale_factor || (has_cosmology && time > 0)
                              : time_is_scale_factor && has_cosmology && file.box_size.x > 0;
  if (!file.comoving && has_cosmology && (in_the_past || time_is_scale_factor)) {
    file.notes.emplace_back(
        "the header has a cosmology, which is taken as unused; if the coordinates are comoving, set "
        "cosmology.comoving=true");
  }
}

}  // namespace starling::sim::detail
