// The judge: the exact sum over all particles, in double precision, with no tree.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "primitives/memory/buffer.hpp"
#include "sim/gravity/pair_force.hpp"

namespace starling::sim::detail {

/// The sources are cut into slices, so that a few targets still fill a GPU.
struct DirectSum {
  ParticleArrays particles;
  Supports<double> supports;
  const Index* targets;
  Index target_count;
  Index slice_size;
  Field<double>* partial;  ///< [slice][target]

  STARLING_DEVICE void operator()(Index item) const {
    const Index target = targets[item % target_count];
    const Index first = item / target_count * slice_size;
    const Index end = minimum(first + slice_size, particles.size);
    const Vector3d position = particles.position[target];
    const double own_inverse_h = supports.inverse_of(particles.type[target]);
    Field<double> field{};
    for (Index source = first; source < end; ++source) {
      if (source == target) continue;
      const Vector3d to_source = particles.position[source] - position;
      const double r2 = dot(to_source, to_source);
      const double mass = particles.mass[source];
      const double inverse_h = minimum(own_inverse_h, supports.inverse_of(particles.type[source]));
      if (r2 * inverse_h * inverse_h < 1) {
        add_softened(field, to_source, r2, mass, inverse_h);
      } else {
        add_newtonian(field, to_source, r2, mass);
      }
    }
    partial[item] = field;
  }
};

/// Allocates and waits, so it has no place inside a step.
template <class Executor>
std::vector<Field<double>> direct_sum(Executor& executor, const ParticleArrays& particles,
                                      const GravitySettings& settings, std::span<const Index> targets) {
  constexpr Index enough_threads = Index{1} << 19U;
  constexpr Index smallest_slice = 1024;
  std::vector<Field<double>> fields(targets.size());
  if (targets.empty()) return fields;
  const auto count = static_cast<Index>(targets.size());
  const Index slice_size =
      std::max(smallest_slice, simt::divide_up(particles.size, simt::divide_up(enough_threads, count)));
  const Index items = count * simt::divide_up(particles.size, slice_size);

  const primitives::Buffer<Index> stored_targets(executor, targets);
  const primitives::Buffer<Field<double>> partial(executor, items);
  executor.for_each(items, DirectSum{particles, Supports<double>::from(settings), stored_targets.data(),
                                     count, slice_size, partial.data()});
  const std::vector<Field<double>> parts = partial.download();
  for (Index item = 0; item < items; ++item) {
    fields[item % count].acceleration += parts[item].acceleration;
    fields[item % count].potential += parts[item].potential;
  }
  return fields;
}

}  // namespace starling::sim::detail
