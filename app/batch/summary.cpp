#include "app/batch/summary.hpp"

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "sim/scene/components/component.hpp"
#include "sim/scene/labels.hpp"

namespace starling::app {
namespace {

using Json = nlohmann::ordered_json;

Json value_of(const sim::detail::Assignment& key) {
  const sim::Parameter& parameter = parameter_of(key);
  Json values = Json::array();
  for (const double number : numbers_of(key)) {
    if (number == 0 && !parameter.word_for_zero.empty()) {
      values.push_back(parameter.word_for_zero);
    } else if (parameter.holds<std::uint64_t>()) {
      values.push_back(static_cast<std::uint64_t>(number));
    } else if (parameter.holds<bool>() || parameter.holds<std::array<bool, 3>>()) {
      values.push_back(number != 0);
    } else {
      values.push_back(parameter.names.empty() ? Json(number) : Json(parameter.spell(number)));
    }
  }
  if (values.empty()) return plain_value(key);
  return values.size() == 1 ? values.front() : values;
}

/// Every setting in force, and the user's own keys as they were named.
Json keys_of(const sim::Scene& scene) {
  std::vector<sim::detail::Assignment> given = scene.keys;
  convert_quantities(given, scene.units);
  Json keys = Json::object();
  for (const auto& key : sim::detail::resolved_keys(scene)) keys[key.key] = value_of(key);
  for (const auto& key : given) {
    if (!keys.contains(key.key)) keys[key.key] = value_of(key);
  }
  return keys;
}

Json overrides_of(const sim::Scene& scene) {
  Json overrides = Json::object();
  for (const auto& key : scene.keys) {
    if (key.origin.starts_with("--set")) overrides[key.key] = std::get<std::string>(key.value);
  }
  return overrides;
}

/// The first component's. Null where all particles come from files.
Json seed_of(const sim::Scene& scene) {
  for (const auto& component : sim::detail::find_components(scene.keys, scene.name)) {
    if (component.model != nullptr) return component.config.request.seed;
  }
  return nullptr;
}

Json limits_of(const RunStats& stats) {
  Json steps = Json::object();
  for (std::size_t rule = 0; rule < stats.steps_by_rule.size(); ++rule) {
    if (stats.steps_by_rule[rule] > 0)
      steps[std::string(sim::detail::step_rules[rule].name)] = stats.steps_by_rule[rule];
  }
  const sim::StepLimit& tightest = stats.tightest;
  if (tightest.rule == sim::StepRule::none) return {{"steps", steps}, {"shortest", nullptr}};
  return {{"steps", steps},
          {"shortest",
           {{"step", tightest.step},
            {"time", stats.tightest_time},
            {"rule", sim::detail::named(tightest.rule).name},
            {"particle", tightest.rule == sim::StepRule::max_step ? Json() : Json(tightest.particle)}}}};
}

}  // namespace

std::string summary_json(const sim::Scene& scene, const LastState& last, const Ending& ending,
                         const RunStats& stats, const Conservation& conservation) {
  constexpr std::array statuses{"finished", "signal", "wall_time", "failed"};
  constexpr std::array kinds{"numerical", "memory", "device", "output", "movie", "log"};
  // By Cauchy and Schwarz, these bound the sums of the particles' own momenta and angular momenta.
  const auto drift = [&](double Drift::* quantity, double inertia) {
    const double scale = std::sqrt(2 * conservation.most_kinetic() * inertia);
    const double largest = conservation.largest().*quantity;
    return Json{{"final", conservation.latest().*quantity},
                {"largest", largest},
                {"scale", scale},
                {"relative", scale > 0 ? largest / scale : 0}};
  };
  const std::size_t ranks = std::max<std::size_t>(last.efforts.size(), 1);
  const auto all = std::reduce(last.efforts.begin(), last.efforts.end());
  double most_work = 0;
  for (const sim::detail::Effort& effort : last.efforts) most_work = std::max(most_work, effort.work());
  Json stages;
  for (const auto& [name, stage] : sim::detail::timers)
    stages[std::string(name)] = stats.milliseconds.*stage / 1000;

  return Json{{"version", STARLING_VERSION},
              {"scene", scene.name},
              {"status", statuses[static_cast<std::size_t>(ending.status)]},
              {"failure",
               ending.status == Status::failed
                   ? Json{{"kind", kinds[static_cast<std::size_t>(ending.kind)]}, {"cause", ending.cause}}
                   : Json()},
              {"device", last.device == sim::Device::gpu ? "gpu" : "cpu"},
              {"ranks", ranks},
              {"imbalance", most_work > 0 ? most_work * static_cast<double>(ranks) / all.work() - 1 : 0},
              {"waiting_seconds", all.waiting / static_cast<double>(ranks)},
              {"count", last.count},
              {"steps", last.report.step},
              {"time", last.report.time},
              {"snapshots", last.snapshots},
              {"initial_energy", conservation.first().total_energy()},
              {"floor_energy", last.report.floor_energy},
              {"energy_error",
               {{"final", conservation.latest().energy},
                {"largest", conservation.largest().energy},
                {"scale", conservation.energy_scale()}}},
              {"momentum_error", drift(&Drift::momentum, stats.extent.mass)},
              {"angular_momentum_error", drift(&Drift::angular_momentum, stats.extent.inertia)},
              {"step_limits", limits_of(stats)},
              {"wall_seconds", stats.seconds},
              {"stage_seconds", stages},
              {"seed", seed_of(scene)},
              {"set", overrides_of(scene)},
              {"keys", keys_of(scene)}}
             .dump(2, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

bool tells_of_a_failure(const std::filesystem::path& summary) {
  const Json content = Json::parse(std::ifstream(summary), nullptr, false);
  return content.contains("status") && content["status"] == "failed";
}

}  // namespace starling::app
