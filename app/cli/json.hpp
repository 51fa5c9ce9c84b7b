// The results of `info` and `forces` as JSON. Scripts rely on these keys.
#pragma once

#include <cstddef>
#include <string>

#include "sim/device.hpp"
#include "sim/io/totals.hpp"
#include "sim/report.hpp"

namespace starling::app {

struct ForceMeasurement {
  std::size_t count = 0;
  sim::Device device = sim::Device::cpu;
  sim::ForceError error;
  double build_milliseconds = 0;
  double force_milliseconds = 0;
};

std::string as_json(const ForceMeasurement& measurement);
std::string as_json(const sim::ParticleFile& file, const sim::FileTotals& totals);

}  // namespace starling::app
