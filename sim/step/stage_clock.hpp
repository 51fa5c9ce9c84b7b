// Times the stages of a step on the back end's own clock, so that a recorded step needs no events.
#pragma once

#include <chrono>
#include <cstdint>

#include "primitives/core/portability.hpp"

namespace starling::sim::detail {

enum class Stage : std::uint8_t {
  integrate,
  sort,
  tree,
  moments,
  far_field,
  near_field,
  density,
  gas_forces
};

struct StageClock {
  std::uint64_t last_reading;
  std::uint64_t nanoseconds[static_cast<int>(Stage::gas_forces) + 1];

  STARLING_DEVICE void start() { last_reading = now(); }

  STARLING_DEVICE void finish(Stage stage) {
    const std::uint64_t reading = now();
    nanoseconds[static_cast<int>(stage)] += reading - last_reading;
    last_reading = reading;
  }

 private:
  STARLING_DEVICE static std::uint64_t now() {
    std::uint64_t reading = 0;
#ifdef __CUDA_ARCH__
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(reading));
#else
    reading = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
    return reading;
  }
};

}  // namespace starling::sim::detail
