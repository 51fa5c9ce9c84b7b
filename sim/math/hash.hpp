// Random numbers that are pure functions of their keys, so that no order of work can change them.
#pragma once

#include <cstdint>

#include "primitives/core/portability.hpp"

namespace starling::sim::detail {

inline constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

/// The SplitMix64 hash (Steele, Lea & Flood 2014).
STARLING_INLINE std::uint64_t mixed(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
  return x ^ (x >> 31U);
}

/// The entry of the sequence that `key` names.
STARLING_INLINE std::uint64_t hashed(std::uint64_t key, std::uint64_t entry) {
  return mixed(key + (entry * golden_step));
}

/// Strictly between 0 and 1.
STARLING_INLINE double as_uniform(std::uint64_t bits) {
  return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
}

}  // namespace starling::sim::detail
