#include "sim/run/gathered_view.hpp"

#include <cmath>

#include "sim/math/hash.hpp"
#include "sim/particles/saved_state.hpp"
#include "sim/ranks/shuffle.hpp"

namespace starling::sim::detail {

GatheredView::GatheredView(const Simulation& simulation, std::uint64_t most) : view(simulation.view()) {
  const SavedState saved = simulation.save();
  const std::uint64_t stride = (simulation.particles_numbered() - 1) / most + 1;
  const std::span origin = saved.array<Index>("origin");
  const std::span type = saved.array<ParticleType>("type");
  const Shuffle shuffle(saved.ranks, saved.size(), [&](std::size_t slot, const auto& send) {
    // Mixed, or a lattice would be thinned to lines.
    if (mixed(origin[slot]) % stride == 0 || type[slot] == ParticleType::sink) send(0);
  });
  for (const auto& [name, array] : saved.arrays) {
    const Field& field = field_named(name);
    field.point_at(view, arrays_.emplace_back(shuffle.carry(array.bytes, field.bytes())).data());
  }
  view.device = Device::cpu;
  view.ranks = {};
  view.population = nullptr;
  view.gate = nullptr;
  view.count = static_cast<Index>(shuffle.arrivals());
  const auto weight = static_cast<float>(stride);
  for (Index i = 0; i < view.count && stride > 1; ++i) {
    if (view.type[i] != ParticleType::sink) view.mass[i] *= weight;
    if (view.is_gas(i)) view.smoothing_length[i] *= std::cbrt(weight);
  }
}

}  // namespace starling::sim::detail
