// By default both discs are prograde, which is what draws out long tidal tails (Toomre & Toomre 1972).
#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "sim/generate/galaxies/galaxy.hpp"
#include "sim/generate/models.hpp"
#include "sim/math/rotation.hpp"

namespace starling::sim {
namespace {

struct Rival {
  Galaxy galaxy;
  PhasePoint centre = {};
};

std::array<Rival, 2> rivals_of(const ModelRequest& request) {
  const Encounter& encounter = request.encounter;
  if (encounter.impact > encounter.separation)
    throw std::runtime_error("generate.encounter.impact cannot be more than generate.encounter.separation");
  const auto rival = [&](double share) {
    const GalaxyShape shape{.gas_share = request.galaxy.gas_share,
                            .has_dark_matter = request.galaxy.has_dark_matter};
    return Rival{{shape.scaled(share, std::sqrt(share)), request.gravitational_constant, request.gas}};
  };
  std::array rivals{rival(1), rival(encounter.mass_ratio)};

  const double separation = encounter.separation;
  const double escape =
      std::sqrt(2 * (rivals[0].galaxy.depth(separation) + rivals[1].galaxy.depth(separation)));
  const double along = std::sqrt((separation * separation) - (encounter.impact * encounter.impact));
  const PhasePoint relative{.position = {along, encounter.impact, 0},
                            .velocity = {-encounter.speed * escape, 0, 0}};
  rivals[0].centre = -encounter.mass_ratio / (1 + encounter.mass_ratio) * relative;
  rivals[1].centre = 1 / (1 + encounter.mass_ratio) * relative;
  return rivals;
}

}  // namespace

Particles generate_galaxy_collision(const ModelRequest& request) {
  const Encounter& encounter = request.encounter;
  const auto [first, second] = rivals_of(request);
  Particles particles = first.galaxy.allocate(request.count, request.ranks);
  const auto in_first =
      static_cast<std::size_t>(static_cast<double>(request.count) / (1 + encounter.mass_ratio));
  first.galaxy.place(particles, 0, in_first, request.seed,
                     {.centre = first.centre, .inclination = encounter.first_tilt * degree});
  second.galaxy.place(
      particles, in_first, request.count - in_first, request.seed,
      {.centre = second.centre, .inclination = encounter.second_tilt * degree, .node = 60 * degree});
  move_to_centre_of_mass(particles);
  return particles;
}

std::vector<Body> outline_galaxy_collision(const ModelRequest& request) {
  std::vector<Body> bodies;
  for (const Rival& rival : rivals_of(request))
    bodies.push_back({rival.galaxy.mass(), rival.centre, rival.galaxy.share_within()});
  return bodies;
}

}  // namespace starling::sim
