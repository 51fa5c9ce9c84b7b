// The reference tables of cosmology, and measurements on either device.
#pragma once

#include <sstream>

#include "sim/measure/measure.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/reference_data.hpp"
#include "tests/support/scratch.hpp"

namespace starling::tests {

using sim::Vector3d;
using sim::detail::Measurement;
using sim::detail::Table;

inline std::vector<std::vector<double>> reference_rows(const std::string& name) {
  std::vector<std::vector<double>> rows;
  std::ifstream file(reference_data() / name);
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream cells(line);
    std::vector<double> row;
    for (double number = 0; cells >> number;) row.push_back(number);
    if (!row.empty()) rows.push_back(row);
  }
  EXPECT_FALSE(rows.empty()) << name;
  return rows;
}

inline Table measured(Measurement kind, const sim::Scene& scene, sim::Device device = sim::Device::cpu,
                      const sim::detail::MeasureOptions& options = {}) {
  return measure(kind, {scene.particles, scene.settings, scene.cosmology.has_value(), device}, options);
}

class OnDevice : public testing::TestWithParam<sim::Device> {
 protected:
  void SetUp() override {
    if (GetParam() == sim::Device::gpu) {
      SKIP_WITHOUT_GPU();
    }
  }
};

}  // namespace starling::tests

#define ON_BOTH_DEVICES(suite)                                                           \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(sim::Device::cpu, sim::Device::gpu), \
                           [](const auto& one) { return one.param == sim::Device::gpu ? "Gpu" : "Cpu"; })
