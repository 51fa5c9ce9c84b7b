// The names of the particle types, and counting by type over all ranks.
#pragma once

#include <algorithm>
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
  // In runs, since adding one to the same count again and again waits for memory.
  for (auto run = particles.type.begin(); run != particles.type.end();) {
    const auto end = std::find_if(run, particles.type.end(), [&](ParticleType type) { return type != *run; });
    counts[index_of(*run)] += static_cast<std::uint64_t>(end - run);
    run = end;
  }
  for (std::uint64_t& count : counts) count = particles.ranks.sum(count);
  return counts;
}

inline PerType<double> mass_by_type(const Particles& particles) {
  return particles.ranks.in_turn(PerType<double>{}, [&](PerType<double>& masses) {
    for (std::size_t i = 0; i < particles.size();) {
      const ParticleType type = particles.type[i];
      double sum = masses[index_of(type)];
      for (; i < particles.size() && particles.type[i] == type; ++i) sum += particles.mass[i];
      masses[index_of(type)] = sum;
    }
  });
}

using TypeSet = std::bitset<particle_types>;

inline TypeSet types_in(const Particles& particles) {
  TypeSet present;
  for (const ParticleType type : particles.type) present[index_of(type)] = true;
  return particles.ranks.reduce(present, std::bit_or<TypeSet>{});
}

}  // namespace starling::sim
