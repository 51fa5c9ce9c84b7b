// The particles of several ranks on the first one's host, for what can only look at one array.
#pragma once

#include "sim/particles/particle_view.hpp"
#include "sim/simulation.hpp"

namespace starling::sim::detail {

struct GatheredView {
  /// Empty on all ranks but the first. If there are more than `most`, each stands for several.
  GatheredView(const Simulation& simulation, std::uint64_t most);

  ParticleView view;

 private:
  std::vector<std::vector<std::byte>> arrays_;
};

}  // namespace starling::sim::detail
