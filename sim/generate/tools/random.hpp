// Random numbers that depend on a seed, a particle's ID and the order of the draws alone, so that any number
// of threads makes the same particles.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "sim/math/vector.hpp"

namespace starling::sim {

class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t id) : key_(mix(mix(seed + golden_step) + (id * golden_step))) {}

  std::uint64_t bits() { return mix(key_ + (++draws_ * golden_step)); }

  /// Strictly between 0 and 1.
  double uniform() { return as_uniform(bits()); }
  static double as_uniform(std::uint64_t bits) { return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52; }

  double angle() { return 2 * std::numbers::pi * uniform(); }

  /// Mean 0 and variance 1 (Box & Muller 1958).
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(angle());
  }

  /// Uniform on the unit sphere.
  Vector3d direction() {
    const double z = (2 * uniform()) - 1;
    const double across = std::sqrt(1 - (z * z));
    const double phi = angle();
    return {across * std::cos(phi), across * std::sin(phi), z};
  }

 private:
  static constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

  /// The SplitMix64 hash (Steele, Lea & Flood 2014).
  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
    return x ^ (x >> 31U);
  }

  std::uint64_t key_;
  std::uint64_t draws_ = 0;
};

/// Points that cover the unit square far more evenly than random ones, in any run of them: multiples of the
/// plastic number's inverse and of its square, from a start that the seed picks.
struct EvenPoint {
  double first;
  double second;

  EvenPoint(Random start, std::uint64_t number)
      : first(Random::as_uniform(start.bits() + (number * 0xc13fa9a902a6328f))),
        second(Random::as_uniform(start.bits() + (number * 0x91e10da5c79e7b1d))) {}
};

}  // namespace starling::sim
