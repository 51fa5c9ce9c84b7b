// Refuses what would make a kernel read out of bounds or never finish. Readers and scenes give the fuller
// messages, with file names and ranges; this guards callers that fill the structs themselves.
#pragma once

#include "sim/settings.hpp"

namespace starling::sim::detail {

void check_input(const Particles& particles);
void check_input(const Settings& settings);
void check_together(const Particles& particles, const Settings& settings);
void check_input(const ExternalSettings& external);

}  // namespace starling::sim::detail
