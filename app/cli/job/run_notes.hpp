// What a batch run tells its user beside its progress.
#pragma once

#include <string>
#include <vector>

#include "app/batch/run_stats.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

bool should_keep_energy(const sim::Settings& settings);

/// What single precision leaves of the potential energy of a cosmic box, whose terms nearly cancel. Else
/// zero.
double energy_rounding(const sim::Settings& settings, double start_time);

/// The keys that bear on the energy of this run, the likeliest first.
std::string advice_on_energy(const sim::Settings& settings, sim::RunSize size);

std::vector<std::string> notes_on_strained_gas(const sim::StepReport& report);
std::vector<std::string> notes_on_stars(const sim::Settings& settings, const sim::StepReport& report);

/// yt reads neither a file's units nor the extent of an open space.
std::vector<std::string> notes_for_yt(const sim::Scene& scene, const Extent& extent);

/// Which rule and which particle made the steps as short as they were.
std::vector<std::string> notes_on_steps(const RunStats& stats);

}  // namespace starling::app
