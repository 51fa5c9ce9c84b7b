// Random numbers that depend on a seed, a particle's ID and the order of the draws alone, so that any number
// of threads makes the same particles.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include "sim/math/hash.hpp"
#include "sim/math/vector.hpp"

namespace starling::sim {

class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t id) : key_(detail::hashed(detail::hashed(seed, 1), id)) {}

  std::uint64_t bits() { return detail::hashed(key_, ++draws_); }

  /// Strictly between 0 and 1.
  double uniform() { return as_uniform(bits()); }
  static double as_uniform(std::uint64_t bits) { return detail::as_uniform(bits); }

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
