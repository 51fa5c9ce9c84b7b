#include "sim/run/force_error.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "sim/run/transfer.hpp"

namespace starling::sim::detail {
namespace {

/// Floyd's method: distinct places, each as likely as any other.
std::vector<bool> draw_sample(Index size, Index samples) {
  std::mt19937_64 random(1);  // the sample must repeat
  std::vector<bool> is_drawn(size);
  for (Index last = size - samples; last < size; ++last) {
    const std::size_t place = random() % (last + 1);
    is_drawn[is_drawn[place] ? last : place] = true;
  }
  return is_drawn;
}

double percentile(const std::vector<double>& sorted, double share) {
  return sorted[static_cast<std::size_t>(std::ceil(share * static_cast<double>(sorted.size()))) - 1];
}

}  // namespace

ForceError measure_force_error(Backend& backend, Index samples) {
  if (!backend.ranks().is_alone()) throw std::logic_error("the force error needs a single rank");
  const ParticleArrays& particles = backend.particles();
  const std::vector<Index> origin = download_array(backend, particles.origin);
  const std::vector<ParticleType> type = download_array(backend, particles.type);
  const std::vector<StoredGravity> field = download_array(backend, particles.gravity);

  const auto numbered = static_cast<Index>(population_of(backend).numbered);
  const std::vector<bool> is_drawn = draw_sample(numbered, std::min(samples, numbered));
  std::vector<Index> targets;
  for (Index particle = 0; particle < origin.size(); ++particle) {
    if (is_drawn[origin[particle]] && type[particle] != removed_type) targets.push_back(particle);
  }
  samples = static_cast<Index>(targets.size());
  if (samples == 0) return {};

  const std::vector<GravityField<double>> exact = backend.exact_gravity(targets);
  std::vector<double> errors(samples);
  for (Index sample = 0; sample < samples; ++sample) {
    const double miss =
        length(vector_cast<double>(field[targets[sample]].acceleration) - exact[sample].acceleration);
    // Where forces cancel exactly a relative error has no meaning, and the miss counts as the whole force.
    const double size = length(exact[sample].acceleration);
    errors[sample] = miss == 0 ? 0 : miss / (size > 0 ? size : miss);
  }
  std::ranges::sort(errors);
  return {samples, percentile(errors, 0.5), percentile(errors, 0.99), errors.back()};
}

}  // namespace starling::sim::detail
