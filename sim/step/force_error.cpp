#include "sim/step/force_error.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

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
  const ParticleArrays& particles = backend.particles().arrays();
  samples = std::min(samples, particles.size);
  if (samples == 0) return {};
  std::vector<Index> origin(particles.size);
  std::vector<StoredField> field(particles.size);
  backend.memory().download(origin.data(), particles.origin, sizeof(Index) * origin.size());
  backend.memory().download(field.data(), particles.gravity, sizeof(StoredField) * field.size());

  const std::vector<bool> is_drawn = draw_sample(particles.size, samples);
  std::vector<Index> targets;
  for (Index particle = 0; particle < particles.size; ++particle) {
    if (is_drawn[origin[particle]]) targets.push_back(particle);
  }

  const std::vector<Field<double>> exact = backend.exact_gravity(targets);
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
