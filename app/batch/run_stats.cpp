#include "app/batch/run_stats.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "sim/host/halves.hpp"

namespace starling::app {
namespace {

template <class Visit>
void for_each_entry(RunStats& stats, const Visit& visit) {
  visit("start_time", stats.start_time);
  visit("snapshots", stats.snapshots);
  visit("checkpoints", stats.checkpoints);
  visit("last_snapshot_time", stats.last_snapshot_time);
  visit("seconds", stats.seconds);
  for (const auto& [name, stage] : sim::detail::timers)
    visit(std::string(name) + "_ms", stats.milliseconds.*stage);
  visit("has_units", stats.has_units);
  visit("tables_checksum", stats.tables_checksum);
  visit("reach", stats.extent.reach);
  visit("mass", stats.extent.mass);
  visit("inertia", stats.extent.inertia);
  for (std::size_t rule = 0; rule < stats.steps_by_rule.size(); ++rule)
    visit("steps_by_" + std::string(sim::detail::step_rules[rule].name), stats.steps_by_rule[rule]);
  auto rule = static_cast<std::size_t>(stats.tightest.rule);
  visit("tightest_rule", rule);
  sim::detail::visit_halves("tightest_particle", stats.tightest.particle, visit);
  visit("tightest_step", stats.tightest.step);
  visit("tightest_time", stats.tightest_time);
  stats.tightest.rule = static_cast<sim::StepRule>(rule);
  visit("film_checksum", stats.film.checksum);
  visit("film_frames", stats.film.frames);
  visit("film_last_time", stats.film.last_time);
  if (!stats.first) return;
  sim::StepReport& first = *stats.first;
  visit("first_time", first.time);
  visit("first_kinetic", first.kinetic);
  visit("first_potential", first.potential);
  visit("first_thermal", first.thermal);
  for (const auto& [name, vector] :
       {std::pair{"first_p", &first.momentum}, {"first_l", &first.angular_momentum}}) {
    visit(std::string(name) + "x", vector->x);
    visit(std::string(name) + "y", vector->y);
    visit(std::string(name) + "z", vector->z);
  }
}

}  // namespace

Extent Extent::of(const sim::Particles& particles) {
  Extent extent;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const sim::Vector3d& place = particles.position[i];
    extent = extent + Extent{std::max({std::abs(place.x), std::abs(place.y), std::abs(place.z)}),
                             particles.mass[i], particles.mass[i] * dot(place, place)};
  }
  return extent;
}

void Extent::include(const Extent& snapshot) {
  *this = {std::max(reach, snapshot.reach), std::max(mass, snapshot.mass),
           std::max(inertia, snapshot.inertia)};
}

RunStats RunStats::from(sim::SceneKeys numbers) {
  RunStats stats;
  if (numbers.contains("first_time")) stats.first.emplace();
  for_each_entry(stats, [&]<class T>(const std::string& name, T& value) {
    if (!numbers[name].empty()) value = static_cast<T>(numbers[name].front());
  });
  stats.film.camera = numbers["film_camera"];
  return stats;
}

sim::SceneKeys RunStats::numbers() const {
  sim::SceneKeys named;
  RunStats copy = *this;
  for_each_entry(copy,
                 [&](const std::string& name, auto value) { named[name] = {static_cast<double>(value)}; });
  if (!film.camera.empty()) named["film_camera"] = film.camera;
  return named;
}

}  // namespace starling::app
