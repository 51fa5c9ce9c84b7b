// Refuses particles and settings that cannot run, whether they come from a scene or from a caller's own
// structs.
#pragma once

#include "sim/settings.hpp"

namespace starling::sim::detail {

void check_input(const Particles& particles);
void check_input(const Settings& settings);
void check_together(const Particles& particles, const Settings& settings);
void check_input(const ExternalSettings& external);

}  // namespace starling::sim::detail
