// The stages in which sinks form and feed. They follow the closing kick.
#pragma once

#include "sim/physics/sinks.hpp"
#include "sim/sph/hydrodynamics.hpp"

namespace starling::sim::detail {

template <class Env>
class SinkStages {
 public:
  SinkStages(const Env& env, const Hydrodynamics<Env>& hydro, const Domain<Env>& domain,
             const ActiveSets<Env>& active)
      : env_(env), hydro_(hydro), domain_(domain), active_(active) {}

  void add_stages(StageList& list, const ParticleArrays& particles, Index nodes,
                  const SinkSettings& settings) {
    settings_ = settings;
    const auto decide = [this](const ParticleArrays& p) {
      domain_.search(active_.leaves(), DecideFates{sinks_for(p)});
    };
    Sinks::declare(list.add("decide fates", &StageTimes::sinks, decide))
        .borrows("fates",
                 {room_for(fates_.of_particle, particles.capacity),
                  room_for(fates_.is_spared, particles.capacity), room_for(fates_.is_eaten_from, nodes)});
    const auto swallow = [this](const ParticleArrays& p) {
      if (domain_.search(active_.leaves(), Swallow{sinks_for(p)})) domain_.return_least(fates_.is_spared);
    };
    Sinks::declare(list.add("swallow", &StageTimes::sinks, swallow))
        .changes({"position", "velocity", "mass", "exact_mass", "gravity", "fates"});
    list.add("form and remove", &StageTimes::sinks, [this](const ParticleArrays& p) { finish(p); })
        .reads({"external", "gas_acceleration", "fates", "active particles"})
        .changes({"mass", "exact_mass", "type", "level", "gravity"});
  }

  void finish(const ParticleArrays& particles) const {
    const Subset active = active_.particles();
    env_.executor().for_each(active.count, [active, swallow = Swallow{sinks_for(particles)}]
                             STARLING_DEVICE(Index place) { swallow.finish(active[place]); });
  }

 private:
  [[nodiscard]] Sinks sinks_for(const ParticleArrays& particles) const {
    return {hydro_.arrays_for(particles), fates_, static_cast<float>(settings_.density), settings_.merge};
  }

  Env env_;
  const Hydrodynamics<Env>& hydro_;
  const Domain<Env>& domain_;
  const ActiveSets<Env>& active_;
  SinkSettings settings_;
  Fates fates_{};
};

}  // namespace starling::sim::detail
