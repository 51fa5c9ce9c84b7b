// The benchmarks' inputs, each a function of an item's index.
#pragma once

#include "sim/tree/keys.hpp"

namespace starling::bench {

/// The finaliser of SplitMix64 (Steele, Lea & Flood 2014).
struct RandomBits {
  unsigned bits = 64;

  __host__ __device__ std::uint64_t operator()(std::uint64_t item) const {
    std::uint64_t word = (item + 1) * 0x9e3779b97f4a7c15U;
    word = (word ^ word >> 30U) * 0xbf58476d1ce4e5b9U;
    word = (word ^ word >> 27U) * 0x94d049bb133111ebU;
    return (word ^ word >> 31U) >> (64 - bits);
  }
};

/// Morton keys of a Plummer sphere cut at 99.9% of its mass, after its particles have drifted for `time`.
struct PlummerKey {
  double time = 0;

  /// What the solver takes for the built-in scene of this size.
  static double usual_step(Index particles) {
    const double softening = 0.02 * std::cbrt(1e5 / particles);
    constexpr double largest_acceleration = 0.385;
    return std::sqrt(2 * 0.025 * softening / largest_acceleration);
  }

  __device__ std::uint64_t operator()(Index particle) const {
    const auto fraction = [&](unsigned draw) {
      return (RandomBits{53}(8 * std::uint64_t{particle} + draw) + 0.5) * 0x1p-53;
    };
    const auto direction = [&](unsigned draw) {
      const double z = 2 * fraction(draw) - 1;
      const double across = std::sqrt(1 - z * z);
      return sim::Vector3d{across * cospi(2 * fraction(draw + 1)), across * sinpi(2 * fraction(draw + 1)), z};
    };
    const double radius = 1 / std::sqrt(std::pow(0.999 * fraction(0), -2.0 / 3) - 1);
    const double typical_speed = std::sqrt(0.5 / std::sqrt(1 + radius * radius));
    const auto cube = sim::detail::RootCube::around({{-39, -39, -39}, {39, 39, 39}});
    return cube.key_of(radius * direction(1) + time * typical_speed * direction(3));
  }
};

}  // namespace starling::bench
