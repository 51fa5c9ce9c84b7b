#include "sim/io/readers/file_part.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/particles/allocate.hpp"

namespace starling::sim::detail {

SliceByType::SliceByType(const PerType<std::uint64_t>& counts, const Communicator& ranks) : ranks_(ranks) {
  std::uint64_t total = 0;
  for (std::size_t type = 0; type < particle_types; total += counts[type++])
    types_[type] = {total, total + counts[type]};
  own_ = ranks.even_slices(total).own();
}

Particles SliceByType::allocate() const {
  const bool has_gas = types_[index_of(ParticleType::gas)].size() > 0;
  Particles particles = allocate_particles(types_.back().end, WithGas{has_gas}, ranks_);
  for (std::size_t type = 0; type < particle_types; ++type)
    std::ranges::fill(part_of(particles.type, type), static_cast<ParticleType>(type));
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
