// Particles as a back end holds them: in internal units, and in the order of their keys.
#pragma once

#include "primitives/core/count.hpp"
#include "sim/execution/gate.hpp"
#include "sim/particles/gas_fields.hpp"
#include "sim/particles/particles.hpp"

namespace starling::sim::detail {

/// Acceleration and potential with G = 1.
template <class Real>
struct Field {
  Vector<Real> acceleration;
  Real potential;

  STARLING_INLINE Field& operator+=(const Field& other) {
    acceleration += other.acceleration;
    potential += other.potential;
    return *this;
  }
};

/// Aligned, so that it is one load or store.
struct alignas(16) StoredField : Field<float> {};

struct ParticleArrays {
  Index size;
  Gate* gate;

  Vector3d* position;
  Vector3d* velocity;
  float* mass;
  ParticleType* type;
  Level* level;
  Index* origin;             ///< The place in the input.
  float* last_acceleration;  ///< |gravity| of the last step scales the error allowed. Infinite if unknown.
  StoredField* gravity;      ///< Of the active particles; undefined for the others.

  GasFields gas;

  [[nodiscard]] STARLING_INLINE bool is_active(Index particle) const {
    return level[particle] >= gate->first_active_level;
  }
  [[nodiscard]] STARLING_INLINE bool is_gas(Index particle) const {
    return gas.is_present() && type[particle] == ParticleType::gas && mass[particle] > 0;
  }
  /// What a sink has swallowed stays behind as massless gas, and does nothing more.
  [[nodiscard]] STARLING_INLINE bool is_swallowed(Index particle) const {
    return gas.is_present() && type[particle] == ParticleType::gas && mass[particle] == 0;
  }
};

}  // namespace starling::sim::detail
