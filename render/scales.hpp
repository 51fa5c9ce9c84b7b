// Weighs the particles of a region, and samples them by mass.
#pragma once

#include <algorithm>
#include <vector>

#include "primitives/iterators/iterators.hpp"
#include "primitives/reduce/reduce.hpp"
#include "render/renderer.hpp"
#include "sim/math/hash.hpp"

namespace starling::render {

struct WeightOfOne {
  sim::detail::ParticleView particles;
  Region region;

  STARLING_INLINE Weight operator()(Index i) const {
    const std::uint64_t component = particles.component != nullptr ? particles.component[i] : 0;
    if (particles.is_removed(i) ||
        (region.component != Region::any_component && component != region.component))
      return {};
    double mass = region.counts_particles ? 1 : particles.mass[i];
    if (region.radius == 0) return {mass, mass * particles.position[i]};
    const sim::Vector3d offset = particles.box.nearest(particles.position[i] - region.centre);
    const double rest = 1 - dot(offset, offset) / (region.radius * region.radius);
    if (!(rest > 0)) return {};
    mass *= rest * rest;
    return {mass, mass * offset};
  }
};

template <class Executor>
class Scales {
 public:
  explicit Scales(Executor& executor) : executor_(executor) { specks_.clear(); }

  Weight weigh(const sim::detail::ParticleView& particles, const Region& region) {
    primitives::reduce(primitives::transform(primitives::counting(Index{0}), WeightOfOne{particles, region}),
                       particles.count, weight_.data(), Weight{}, primitives::Sum{},
                       primitives::Environment(executor_));
    return particles.ranks.sum(weight_.download().front());
  }

  std::vector<Speck> sample(const sim::detail::ParticleView& particles, const Region& region,
                            double quantum) {
    count_.clear();
    Index* const count = count_.data();
    Speck* const specks = specks_.data();
    const WeightOfOne weight_of{particles, region};
    executor_.for_each(particles.count, [=] STARLING_HOST_DEVICE(Index i) {
      const std::uint64_t id = weight_of.particles.shown_id(i);
      const double chance = sim::detail::as_uniform(sim::detail::hashed(id, 1));
      const double mass = weight_of(i).mass;
      if (!(mass > chance * quantum)) return;
      if (const Index place = simt::atomic_add(count, 1); place < most_specks)
        specks[place] = {id, weight_of.particles.position[i], sim::maximum(mass, quantum)};
    });
    std::vector<Speck> found = specks_.download();
    found.resize(std::min(count_.download().front(), +most_specks));
    found = particles.ranks.joined(found);
    std::ranges::sort(found, {}, &Speck::id);
    return found;
  }

 private:
  static constexpr Index most_specks = 2 * usual_specks;

  Executor& executor_;
  primitives::Buffer<Weight> weight_{executor_, 1};
  primitives::Buffer<Index> count_{executor_, 1};
  primitives::Buffer<Speck> specks_{executor_, most_specks};
};

}  // namespace starling::render
