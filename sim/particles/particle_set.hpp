// Owns the particles' arrays in a back end's memory. They lie in one block, in the order of the field table,
// so that neighbouring arrays that are dead at the same time can be lent as one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "primitives/memory/buffer.hpp"
#include "sim/particles/field_table.hpp"

namespace starling::sim::detail {

/// Every array begins on one of these, and fills a whole number of them.
struct alignas(256) MemoryUnit {
  std::uint64_t words[32];
};

constexpr std::size_t in_whole_units(std::size_t bytes) {
  return (bytes + sizeof(MemoryUnit) - 1) / sizeof(MemoryUnit) * sizeof(MemoryUnit);
}

class ParticleSet {
 public:
  /// All values start as zero.
  ParticleSet(primitives::Memory& memory, FeatureSet features, Index capacity, Population* population,
              Gate* gate);

  [[nodiscard]] const ParticleArrays& arrays() const { return arrays_; }
  [[nodiscard]] std::span<std::byte> block() const { return {block_.data(), block_.size()}; }

  /// With its spare slots and padding. Empty if this run lacks the field.
  [[nodiscard]] std::span<std::byte> room_of(const Field& field) const;

  /// Until the next `reshape`.
  void own_at_most(Index particles) { arrays_.most_owned = particles; }

  /// Gives the particles other fields or more slots. They keep their values.
  template <class Executor>
  void reshape(FeatureSet features, Index capacity, Executor& executor) {
    ParticleSet next(executor, features, capacity, arrays_.population, arrays_.gate);
    for (const Field& field : fields) {
      const auto* const from = reinterpret_cast<const std::uint64_t*>(room_of(field).data());
      auto* const to = reinterpret_cast<std::uint64_t*>(next.room_of(field).data());
      executor.for_each(std::min(room_of(field).size(), next.room_of(field).size()) / sizeof(*to),
                        [=] STARLING_DEVICE(std::uint64_t word) { to[word] = from[word]; });
    }
    *this = std::move(next);
  }

 private:
  primitives::Buffer<std::byte> block_;
  ParticleArrays arrays_{};
};

}  // namespace starling::sim::detail
