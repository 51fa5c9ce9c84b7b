// The exact sum over all particles, in double precision, with no tree. It is a method, and the tree's judge.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "primitives/memory/buffer.hpp"
#include "sim/execution/subset.hpp"
#include "sim/gravity/pair_force.hpp"
#include "sim/periodic/ewald.hpp"

namespace starling::sim::detail {

struct ExactField {
  ParticleArrays particles;
  Supports<double> supports;
  PeriodicBox box;
  EwaldSplit split;
  EwaldWave* waves;
  Index wave_count;     ///< Zero in open space.
  bool adapts = false;  ///< The gas's softening. Within a step the gas passes do that.

  /// Adds up one of several slices of the sources.
  [[nodiscard]] STARLING_INLINE Field<double> at(Index target, Index slice, Index slices) const {
    const Index share = simt::divide_up(particles.size, slices);
    const Vector3d position = particles.position[target];
    const double own_inverse_h = supports.inverse_of(particles.type[target]);
    Field<double> field{};
    for (Index source = slice * share; source < minimum((slice + 1) * share, particles.size); ++source) {
      Vector3d to_source = particles.position[source] - position;
      const double mass = particles.mass[source];
      if (wave_count > 0) {
        to_source = box.nearest(to_source);
        if (dot(to_source, to_source) > split.cutoff * split.cutoff) continue;
        split.remove_smooth_part(field, to_source, mass);
      }
      if (source == target || mass == 0) continue;
      const double r2 = dot(to_source, to_source);
      const double inverse_h = minimum(own_inverse_h, supports.inverse_of(particles.type[source]));
      if (adapts && r2 > 0 && particles.is_gas(target) && particles.is_gas(source)) {
        for (const Index end : {target, source}) {
          add_softened(field, to_source, r2, mass / 2,
                       minimum(inverse_h, 1.0 / particles.gas.smoothing_length[end]));
        }
      } else if (r2 * inverse_h * inverse_h < 1) {
        add_softened(field, to_source, r2, mass, inverse_h);
      } else {
        add_newtonian(field, to_source, r2, mass);
      }
    }
    for (Index wave = slice; wave < wave_count; wave += slices) waves[wave].add_to(field, position);
    return field;
  }
};

class DirectSum {
 public:
  DirectSum(primitives::Memory& memory, const ParticleArrays& particles, const Settings& settings)
      : exact_{particles,
               Supports<double>::from(settings.gravity),
               PeriodicBox::from(settings.box),
               {},
               nullptr,
               0},
        adapts_(settings.gravity.adaptive) {
    if (exact_.box.is_open()) return;
    exact_.split = EwaldSplit::of(exact_.box);
    waves_ = {memory, std::span<const EwaldWave>(exact_.split.waves(exact_.box))};
    exact_.waves = waves_.data();
    exact_.wave_count = static_cast<Index>(waves_.size());
  }

  template <class Executor>
  void store_field(const Subset& targets, Executor& executor) const {
    weigh_waves(executor);
    executor.for_each(targets.count, [exact = exact_, targets] STARLING_DEVICE(Index place) {
      const Field<double> field = exact.at(targets[place], 0, 1);
      exact.particles.gravity[targets[place]] = {
          {vector_cast<float>(field.acceleration), static_cast<float>(field.potential)}};
    });
  }

  /// Allocates and waits, so it has no place inside a step.
  template <class Executor>
  std::vector<Field<double>> sample(std::span<const Index> targets, Executor& executor) const {
    constexpr Index enough_threads = Index{1} << 19U;
    constexpr Index smallest_slice = 1024;
    std::vector<Field<double>> fields(targets.size());
    if (targets.empty()) return fields;
    const auto count = static_cast<Index>(targets.size());
    const Index slices = std::min(simt::divide_up(exact_.particles.size, smallest_slice),
                                  simt::divide_up(enough_threads, count));

    const primitives::Buffer<Index> stored(executor, targets);
    const primitives::Buffer<Field<double>> partial(executor, std::size_t{count} * slices);
    ExactField exact = exact_;
    exact.adapts = adapts_;
    weigh_waves(executor);
    executor.for_each(
        count * slices, [=, chosen = stored.data(), parts = partial.data()]
        STARLING_DEVICE(Index item) { parts[item] = exact.at(chosen[item % count], item / count, slices); });
    const std::vector<Field<double>> found = partial.download();
    for (Index item = 0; item < count * slices; ++item) fields[item % count] += found[item];
    return fields;
  }

  template <class Executor>
  void weigh_waves(Executor& executor) const {
    if (exact_.wave_count == 0) return;
    executor.for_each(exact_.wave_count, [exact = exact_]
                      STARLING_DEVICE(Index wave) { exact.waves[wave].weigh(exact.particles); });
  }

 private:
  ExactField exact_;
  bool adapts_;
  primitives::Buffer<EwaldWave> waves_;
};

}  // namespace starling::sim::detail
