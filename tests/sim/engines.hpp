// Runs one test on the CPU back end, on the GPU's kernels under emulation, and on a real GPU.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <ostream>

#include "sim/run/backends.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/force_error.hpp"
#include "tests/sim/systems.hpp"
#include "tests/support/gpu.hpp"

namespace starling::tests {

using sim::detail::Capacities;
using sim::detail::Driver;

enum class Engine : std::uint8_t { cpu, emulated, gpu };

inline void PrintTo(Engine engine, std::ostream* out) {
  *out << (engine == Engine::cpu ? "Cpu" : engine == Engine::emulated ? "Emulated" : "Gpu");
}

sim::detail::BackendMakers backends_on(Engine engine);

/// With the checks on, so that every test also guards what the stages declare.
Driver start_on(Engine engine, const Particles& particles, const Settings& settings, Capacities room);

Driver start_coasting_on(Engine engine, const Particles& particles, const Settings& settings,
                         float sparse_share);

Driver resume_on(Engine engine, const sim::detail::SavedState& saved, const Settings& settings);

inline Driver start_on(Engine engine, const Particles& particles, const Settings& settings) {
  return start_on(engine, particles, settings, Capacities::usual_for(particles.size()));
}

inline sim::ForceError force_error(Driver& driver, Index samples = 2000) {
  return sim::detail::measure_force_error(driver.backend(), samples);
}

inline void expect_same_bits(const Particles& a, const Particles& b) {
  EXPECT_EQ(a.time, b.time);
  EXPECT_TRUE(a.position == b.position);
  EXPECT_TRUE(a.velocity == b.velocity);
  EXPECT_TRUE(a.mass == b.mass);
  EXPECT_TRUE(a.internal_energy == b.internal_energy);
  EXPECT_TRUE(a.density == b.density);
  EXPECT_TRUE(a.potential == b.potential);
  EXPECT_TRUE(a.id == b.id && a.type == b.type && a.extra == b.extra);
}

class OnEngine : public ::testing::TestWithParam<Engine> {
 protected:
  void SetUp() override {
    if (GetParam() == Engine::gpu) {
      SKIP_WITHOUT_GPU();
    }
  }

  static Driver start(const Particles& particles, const Settings& settings) {
    return start_on(GetParam(), particles, settings);
  }

  /// Emulation is a hundred times slower, so it gets a smaller problem.
  static std::size_t sized(std::size_t usual, std::size_t emulated) {
    return GetParam() == Engine::emulated ? emulated : usual;
  }
};

}  // namespace starling::tests

#define ON_EVERY_ENGINE(suite)                                                                     \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values(Engine::cpu, Engine::emulated, Engine::gpu), \
                           ::testing::PrintToStringParamName())

/// For runs too long to emulate.
#define ON_REAL_ENGINES(suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values(Engine::cpu, Engine::gpu), \
                           ::testing::PrintToStringParamName())
