// summary.json. Scripts rely on its keys.
#pragma once

#include <cstdint>
#include <string>

#include "app/batch/conservation.hpp"
#include "app/batch/tally.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

enum class Ending : std::uint8_t { finished, signal, wall_time };

std::string summary_json(const std::string& scene, const sim::Simulation& simulation, Ending ending,
                         const Tally& tally, const Conservation& conservation);

}  // namespace starling::app
