// What the host needs to know of the particles to draw them: each layer's count and mean mass, and a sample
// of positions to aim the camera at. Only a few thousand values leave the back end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "primitives/memory/buffer.hpp"
#include "render/layer.hpp"
#include "sim/particles/particle_view.hpp"

namespace starling::render {

struct LayerSurvey {
  std::uint64_t count = 0;
  double mean_mass = 0;  ///< In the back end's units.
};

struct Survey {
  PerLayer<LayerSurvey> layer{};
  /// In the user's units: stars and gas, or dark matter if there is nothing else.
  std::vector<sim::Vector3d> subject;

  [[nodiscard]] bool only_dark_matter() const {
    return layer[index_of(Layer::gas)].count == 0 && layer[index_of(Layer::stars)].count == 0;
  }
};

namespace detail {

/// One layer's part of a stretch of consecutive particles.
struct Stretch {
  std::uint64_t count;
  double mass;
  sim::Vector3d first_position;
};

/// Of two ranks, in their order.
PerLayer<Stretch> operator+(PerLayer<Stretch> first, const PerLayer<Stretch>& second);

Survey summarise(std::span<const PerLayer<Stretch>> stretches, double length_unit);

}  // namespace detail

using Stretches = primitives::Buffer<PerLayer<detail::Stretch>>;

/// Waits for the executor's queue. Keeps its room in `stretches`.
template <class Executor>
Survey take_survey(Executor& executor, const sim::detail::ParticleView& particles, Stretches& stretches) {
  constexpr Index most_stretches = 8192;
  const sim::detail::Slices slots = particles.ranks.slices_with(particles.count);
  const auto count = static_cast<Index>(std::min<std::uint64_t>(slots.total(), most_stretches));
  if (stretches.size() != count) stretches = {executor, count};
  PerLayer<detail::Stretch>* const results = stretches.data();
  const sim::detail::Stretch own = slots.own();
  const std::uint64_t all = slots.total();
  executor.for_each(count, [=] STARLING_HOST_DEVICE(Index stretch) {
    PerLayer<detail::Stretch> found{};
    const sim::detail::Stretch here = own.part_of({all * stretch / count, all * (stretch + 1) / count});
    for (auto particle = static_cast<Index>(here.first); particle < here.end; ++particle) {
      if (particles.is_removed(particle)) continue;
      detail::Stretch& part = found[index_of(layer_of(particles.type[particle]))];
      if (part.count++ == 0) part.first_position = particles.position[particle];
      part.mass += particles.mass[particle];
    }
    results[stretch] = found;
  });
  return detail::summarise(particles.ranks.sums(stretches.download()), particles.units.length);
}

}  // namespace starling::render
