#include "app/batch/tally.hpp"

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
}

}  // namespace

Tally Tally::from(sim::SceneKeys numbers) {
  Tally tally;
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
