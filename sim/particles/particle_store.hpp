// Owns the particle arrays in a back end's memory, and converts between them and the host's particles.
#pragma once

#include <array>

#include "sim/execution/borrowed.hpp"
#include "sim/particles/internal_units.hpp"
#include "sim/particles/particle_arrays.hpp"

namespace starling::sim::detail {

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

  /// The present state in the order and units of the input, with swallowed gas massless. Waits for the queue.
  [[nodiscard]] Particles download() const;
  void download_gravity(double constant, Particles& into) const;

 private:
  void download_gas(Particles& into) const;
  template <class T, class Make>
  void upload(T* array, Make make);
  template <class T, class Make>
  T* filled(Make make);
  template <class T, class Convert>
  auto in_input_order(const T* array, Convert convert) const;

  primitives::Memory* memory_;
  InternalUnits units_;
  Particles constants_;  ///< Types, IDs and exact masses, which only sinks change.
  simt::Arena storage_;
  std::span<std::byte> carried_;
  BorrowedArena within_carried_;
  ParticleArrays arrays_{};
};

}  // namespace starling::sim::detail
