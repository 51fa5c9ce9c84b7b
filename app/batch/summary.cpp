#include "app/batch/summary.hpp"

#include <nlohmann/json.hpp>

namespace starling::app {

std::string summary_json(const std::string& scene, const sim::Simulation& simulation, Ending ending,
                         const Tally& tally, const Conservation& conservation) {
  using Json = nlohmann::ordered_json;
  constexpr std::array endings{"finished", "signal", "wall_time"};
  const sim::StepReport& last = simulation.report();
  const auto drift = [&](double Drift::* quantity) {
    return Json{{"final", conservation.latest().*quantity}, {"largest", conservation.largest().*quantity}};
  };
  Json stages;
  for (const auto& [name, stage] : named_stages) stages[std::string(name)] = tally.milliseconds.*stage / 1000;

  return Json{{"version", STARLING_VERSION},
              {"scene", scene},
              {"status", endings[static_cast<std::size_t>(ending)]},
              {"device", simulation.view().device == sim::Device::gpu ? "gpu" : "cpu"},
              {"count", simulation.view().count},
              {"steps", last.step},
              {"time", last.time},
              {"snapshots", tally.snapshots},
              {"initial_energy", conservation.first().total_energy()},
              {"floor_energy", last.floor_energy},
              {"energy_error", drift(&Drift::energy)},
              {"momentum_error", drift(&Drift::momentum)},
              {"angular_momentum_error", drift(&Drift::angular_momentum)},
              {"wall_seconds", tally.seconds},
              {"stage_seconds", stages}}
             .dump(2, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

}  // namespace starling::app
