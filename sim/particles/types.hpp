// The names of the particle types, and counting by type.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "sim/particles/particles.hpp"

namespace starling::sim {

template <class T>
using PerType = std::array<T, particle_types>;

inline constexpr PerType<std::string_view> type_names{"gas", "halo", "disc", "bulge", "star", "sink"};

constexpr std::size_t index_of(ParticleType type) { return static_cast<std::size_t>(type); }

inline PerType<std::uint64_t> count_by_type(const Particles& particles) {
  PerType<std::uint64_t> counts{};
  for (const ParticleType type : particles.type) {
    ++counts[index_of(type)];
  }
  return counts;
}

using TypeSet = std::bitset<particle_types>;

inline TypeSet types_in(const Particles& particles) {
  TypeSet present;
  for (const ParticleType type : particles.type) present[index_of(type)] = true;
  return present;
}

}  // namespace starling::sim
