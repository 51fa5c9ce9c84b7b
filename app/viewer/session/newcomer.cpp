#include "app/viewer/session/newcomer.hpp"

#include <algorithm>
#include <cmath>

#include "sim/scene/replay/changes.hpp"

namespace starling::app {

std::vector<sim::Change> changes_for(const Newcomer& newcomer, const SessionStatus& status,
                                     std::uint64_t seed) {
  using Kind = Newcomer::Kind;
  constexpr std::array models{"plummer", "plummer", "king", "evrard", "disc-galaxy"};
  sim::Change change{.add = models.at(static_cast<std::size_t>(newcomer.kind))};
  const auto set = [&](const std::string& key, const std::vector<double>& numbers) {
    change.keys.push_back(sim::detail::stored_assignment(key, numbers, "the viewer"));
  };

  // Its particles are about half as heavy as the scene's, but it never takes much more work than that does.
  const auto present = static_cast<double>(status.census.size());
  const double share = status.census.mass() > 0 ? std::min(2 * newcomer.mass / status.census.mass(), 1.0) : 1;
  const bool is_single = newcomer.kind <= Kind::black_hole;
  set("generate.count", {is_single ? 1 : std::max(100.0, std::round(std::max(share, 0.05) * present))});
  set("generate.seed", {static_cast<double>(seed)});
  if (newcomer.kind == Kind::galaxy) {
    const sim::GalaxyShape usual;
    const sim::GalaxyShape shape =
        usual.scaled(newcomer.mass / usual.mass(), newcomer.radius / usual.disc.scale);
    set("generate.disc.mass", {shape.disc.mass});
    set("generate.disc.radius", {shape.disc.scale});
    set("generate.disc.height", {shape.disc.thickness});
    for (const auto& [name, part] : {std::pair{"bulge", shape.bulge}, {"halo", shape.halo}}) {
      set(std::string("generate.") + name + ".mass", {part.mass});
      set(std::string("generate.") + name + ".radius", {part.scale});
    }
  } else {
    set("generate.mass", {newcomer.mass});
    set("generate.radius", {newcomer.radius});
  }
  if (newcomer.kind <= Kind::cluster) {
    const bool is_sink = newcomer.kind == Kind::black_hole;
    set("generate.type", {static_cast<double>(is_sink ? sim::ParticleType::sink : sim::ParticleType::star)});
    if (is_sink && status.settings.sinks.radius == 0 && status.settings.gravity.is_mutual())
      set("sinks.radius", {newcomer.radius});
  }
  set("place.position", {newcomer.position.x, newcomer.position.y, newcomer.position.z});
  set("place.velocity", {newcomer.velocity.x, newcomer.velocity.y, newcomer.velocity.z});

  // A cloud that collapses, or what passes a heavy body, needs far shorter steps than the rest.
  std::vector changes{change};
  if ((is_single || newcomer.kind == Kind::cloud) && !status.settings.time.may_use_levels()) {
    sim::Settings wanted = status.settings;
    wanted.time.levels = sim::automatic_levels;
    changes.push_back(sim::change_between(status.settings, wanted));
  }
  return changes;
}

}  // namespace starling::app
