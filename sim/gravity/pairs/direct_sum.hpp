// The exact sum over all particles, in double precision, with no tree. It is a method, and the tree's judge.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "primitives/memory/buffer.hpp"
#include "sim/execution/subset.hpp"
#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/gravity/periodic/ewald.hpp"

namespace starling::sim::detail {

struct ExactGravity {
  ParticleArrays particles;
  Supports<double> supports;
  PeriodicBox box;
  EwaldSplit split;
  EwaldWave* waves;
  Index wave_count;     ///< Zero in open space.
  bool adapts = false;  ///< Whether to use adaptive softening. Within a step the gas passes add that.

  /// Adds the sources from `first` up to `end`.
  STARLING_INLINE void add_sources(GravityField<double>& field, Index target, Index first, Index end) const {
    const Vector3d position = particles.position[target];
    const double own_inverse_h = supports.inverse_of(particles.type[target]);
    end = minimum(end, particles.owned().value());
    for (Index source = first; source < end; ++source) {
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
        for (const Index either : {target, source}) {
          add_softened(field, to_source, r2, mass / 2,
                       minimum(inverse_h, 1.0 / particles.smoothing_length[either]));
        }
      } else if (r2 * inverse_h * inverse_h < 1) {
        add_softened(field, to_source, r2, mass, inverse_h);
      } else {
        add_newtonian(field, to_source, r2, mass);
      }
    }
  }

  /// Adds one of several slices of the waves.
  STARLING_INLINE void add_waves(GravityField<double>& field, Index target, Index slice, Index slices) const {
    for (Index wave = slice; wave < wave_count; wave += slices)
      waves[wave].add_to(field, particles.position[target]);
  }
};

/// A display's watchdog ends a kernel after a few seconds, and a consumer card is slow in double precision.
/// So long sums go in rounds, which do not change the order of their terms.
class DirectSum {
 public:
  DirectSum(primitives::Memory& memory, const Settings& settings)
      : exact_{{}, Supports<double>::from(settings.gravity), PeriodicBox::from(settings.box), {}, nullptr, 0},
        adapts_(settings.gravity.adaptive) {
    if (exact_.box.is_open()) return;
    exact_.split = EwaldSplit::of(exact_.box);
    waves_ = {memory, std::span<const EwaldWave>(exact_.split.waves(exact_.box))};
    exact_.waves = waves_.data();
    exact_.wave_count = static_cast<Index>(waves_.size());
  }

  /// `sums` has room for every target.
  template <class Executor>
  void store_gravity(const ParticleArrays& particles, const Subset& targets, GravityField<double>* sums,
                     Executor& executor) const {
    ExactGravity exact = exact_;
    exact.particles = particles;
    weigh_waves(exact, executor);
    const Index size = particles.capacity;
    const Index round = sources_in_round(size);
    for (Index first = 0; first < size; first += round) {
      executor.for_each(targets.count, [=] STARLING_DEVICE(Index place) {
        GravityField<double> field = first == 0 ? GravityField<double>{} : sums[place];
        exact.add_sources(field, targets[place], first, first + round);
        if (first + round < size) {
          sums[place] = field;
          return;
        }
        exact.add_waves(field, targets[place], 0, 1);
        exact.particles.gravity[targets[place]] = {
            {vector_cast<float>(field.acceleration), static_cast<float>(field.potential)}};
      });
    }
  }

  /// Allocates and waits, so it has no place inside a step.
  template <class Executor>
  std::vector<GravityField<double>> sample(const ParticleArrays& particles, std::span<const Index> targets,
                                           Executor& executor) const {
    constexpr Index enough_threads = Index{1} << 19U;
    constexpr Index smallest_slice = 1024;
    std::vector<GravityField<double>> sums(targets.size());
    if (targets.empty()) return sums;
    const auto count = static_cast<Index>(targets.size());
    const Index slices =
        std::min(simt::divide_up(particles.capacity, smallest_slice), simt::divide_up(enough_threads, count));

    const primitives::Buffer<Index> stored(executor, targets);
    const primitives::Buffer<GravityField<double>> partial(executor, std::size_t{count} * slices);
    ExactGravity exact = exact_;
    exact.particles = particles;
    exact.adapts = adapts_;
    weigh_waves(exact, executor);
    const Index share = simt::divide_up(particles.capacity, slices);
    const Index round = sources_in_round(count * slices);
    for (Index done = 0; done < share; done += round) {
      executor.for_each(count * slices, [=, chosen = stored.data(),
                                         parts = partial.data()] STARLING_DEVICE(Index item) {
        const Index target = chosen[item % count];
        const Index slice = item / count;
        GravityField<double> field = done == 0 ? GravityField<double>{} : parts[item];
        exact.add_sources(field, target, slice * share + done, slice * share + minimum(done + round, share));
        if (done + round >= share) exact.add_waves(field, target, slice, slices);
        parts[item] = field;
      });
    }
    const std::vector<GravityField<double>> found = partial.download();
    for (Index item = 0; item < count * slices; ++item) sums[item % count] += found[item];
    return sums;
  }

  template <class Executor>
  static void weigh_waves(const ExactGravity& exact, Executor& executor) {
    if (exact.wave_count == 0) return;
    // The waves are too few to fill a card, and a sine takes longer than a pair.
    constexpr Index threads_as_slow = Index{1} << 15U;
    const Index round = sources_in_round(threads_as_slow);
    for (Index first = 0; first < exact.particles.capacity; first += round) {
      executor.for_each(exact.wave_count, [=] STARLING_DEVICE(Index wave) {
        exact.waves[wave].weigh(exact.particles, first, first + round);
      });
    }
  }

 private:
  static Index sources_in_round(Index threads) {
    constexpr Index pairs = Index{1} << 31U;
    return pairs / std::max<Index>(threads, 2);
  }

  ExactGravity exact_;
  bool adapts_;
  primitives::Buffer<EwaldWave> waves_;
};

}  // namespace starling::sim::detail
