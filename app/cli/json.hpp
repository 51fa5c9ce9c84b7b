// The results of `info`, `forces` and `validate` as JSON. Scripts rely on these keys.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "app/validate/problems.hpp"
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

struct ProblemResult {
  std::string name;
  Findings findings;
  std::filesystem::path plot;
  double seconds = 0;
};

std::string as_json(const Conditions& conditions, const std::vector<ProblemResult>& results);
std::string as_json(const ForceMeasurement& measurement);
std::string as_json(const sim::ParticleFile& file, const sim::FileTotals& totals);

}  // namespace starling::app
