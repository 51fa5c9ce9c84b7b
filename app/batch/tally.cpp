#include "app/batch/tally.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace starling::app {
namespace {

template <class Visit>
void for_each_entry(Tally& tally, const Visit& visit) {
  visit("start_time", tally.start_time);
  visit("snapshots", tally.snapshots);
  visit("last_snapshot_time", tally.last_snapshot_time);
  visit("seconds", tally.seconds);
  for (const auto& [name, stage] : named_stages) visit(std::string(name) + "_ms", tally.milliseconds.*stage);
  visit("has_units", tally.has_units);
  visit("reach", tally.extent.reach);
  visit("mass", tally.extent.mass);
  visit("inertia", tally.extent.inertia);
  if (!tally.first) return;
  sim::StepReport& first = *tally.first;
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

void Extent::include(const sim::Particles& particles) {
  double masses = 0;
  double moments = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const sim::Vector3d& place = particles.position[i];
    reach = std::max({reach, std::abs(place.x), std::abs(place.y), std::abs(place.z)});
    masses += particles.mass[i];
    moments += particles.mass[i] * dot(place, place);
  }
  mass = std::max(mass, masses);
  inertia = std::max(inertia, moments);
}

Tally Tally::from(sim::SceneKeys numbers) {
  Tally tally;
  if (numbers.contains("first_time")) tally.first.emplace();
  for_each_entry(tally, [&]<class T>(const std::string& name, T& value) {
    if (!numbers[name].empty()) value = static_cast<T>(numbers[name].front());
  });
  return tally;
}

sim::SceneKeys Tally::numbers() const {
  sim::SceneKeys named;
  Tally copy = *this;
  for_each_entry(copy,
                 [&](const std::string& name, auto value) { named[name] = {static_cast<double>(value)}; });
  return named;
}

}  // namespace starling::app
