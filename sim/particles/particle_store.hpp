// Owns the particle arrays in a back end's memory, and fills them from the host's particles.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>

#include "sim/execution/borrowed.hpp"
#include "sim/particles/internal_units.hpp"
#include "sim/particles/particle_arrays.hpp"

namespace starling::sim::detail {

/// The arrays that last from one step to the next, by name. One that this run lacks is empty.
using CarriedArrays = std::map<std::string, std::span<std::byte>>;

class ParticleStore {
 public:
  ParticleStore(primitives::Memory& memory, const Particles& particles, const InternalUnits& units,
                Gate* gate);

  [[nodiscard]] const ParticleArrays& arrays() const { return arrays_; }
  [[nodiscard]] std::array<bool, particle_types> types_present() const;

  /// The arrays from `position` to `last_acceleration`, for others to use while the particles are in transit.
  [[nodiscard]] std::span<std::byte> vacated() const { return carried_; }
  /// The field, for others to use between the drift and the forces.
  [[nodiscard]] std::span<std::byte> spent_field() const {
    return std::as_writable_bytes(std::span(arrays_.gravity, arrays_.size));
  }

  [[nodiscard]] CarriedArrays carried_arrays() const;
  /// The types, IDs and exact masses of the input, which only sinks change.
  [[nodiscard]] std::shared_ptr<const Particles> constants() const { return constants_; }

 private:
  template <class T, class Make>
  void upload(T* array, Make make);
  template <class T, class Make>
  T* filled(Make make);

  primitives::Memory* memory_;
  std::shared_ptr<Particles> constants_ = std::make_shared<Particles>();
  simt::Arena storage_;
  std::span<std::byte> carried_;
  BorrowedArena within_carried_;
  ParticleArrays arrays_{};
};

}  // namespace starling::sim::detail
