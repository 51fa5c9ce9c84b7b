// The particles that the user has picked, and where they have been.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "render/renderer.hpp"

namespace starling::app {

struct Trail {
  struct Place {
    double time;
    sim::Vector3d position;
  };

  std::uint64_t id;
  std::optional<render::ParticleFacts> particle;  ///< None while it is not there.
  std::vector<Place> places = {};
};

class Trails {
 public:
  /// None lets go of all.
  void pick(const std::optional<render::ParticleFacts>& particle, double time) {
    constexpr std::size_t most_trails = 8;
    std::erase_if(trails_, [&](const Trail& trail) { return !particle || trail.id == particle->id; });
    if (trails_.size() == most_trails) trails_.erase(trails_.begin());
    if (particle) trails_.push_back({particle->id, particle, {{time, particle->position}}});
  }

  /// Going back in time shortens them.
  void extend(render::Renderer& renderer, const sim::detail::ParticleView& particles, double time) {
    constexpr std::size_t most_places = 2000;
    for (Trail& trail : trails_) {
      trail.particle = renderer.find(particles, trail.id);
      std::erase_if(trail.places, [&](const Trail::Place& place) { return place.time >= time; });
      if (trail.places.size() == most_places) trail.places.erase(trail.places.begin());
      if (trail.particle) trail.places.push_back({time, trail.particle->position});
    }
  }

  [[nodiscard]] const std::vector<Trail>& all() const { return trails_; }
  [[nodiscard]] std::optional<render::ParticleFacts> latest() const {
    return trails_.empty() ? std::nullopt : trails_.back().particle;
  }

 private:
  std::vector<Trail> trails_;
};

}  // namespace starling::app
