// Times the stages of a step on the back end's own clock, so that a recorded step needs no events.
#pragma once

#include <chrono>
#include <cstdint>

#include "sim/report.hpp"

namespace starling::sim::detail {

struct StageClock {
  std::uint64_t last_reading;
  std::uint64_t nanoseconds[timers.size()];

  STARLING_DEVICE void start() { last_reading = now(); }

  STARLING_DEVICE void finish(std::size_t timer) {
    const std::uint64_t reading = now();
    nanoseconds[timer] += reading - last_reading;
    last_reading = reading;
  }

  [[nodiscard]] StageTimes milliseconds() const {
    StageTimes times;
    for (std::size_t i = 0; i < timers.size(); ++i)
      times.*timers[i].timer = 1e-6 * static_cast<double>(nanoseconds[i]);
    return times;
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
