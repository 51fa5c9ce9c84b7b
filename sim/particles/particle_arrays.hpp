// Particles as a back end holds them: in internal units, and in the order of their keys.
#pragma once

#include "primitives/core/count.hpp"
#include "sim/execution/gate.hpp"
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

/// What a gas particle carries from step to step. Forces depend on velocity and energy, which are half a step
/// behind when they are found; the leads bring them level.
struct GasState {
  double energy;
  float energy_lead;
  Vector3f velocity_lead;
};

struct alignas(16) GasRates {
  Vector3f acceleration;
  float heating;  ///< du/dt
};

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

  // Null when there is no gas.
  GasState* gas;
  float* smoothing_length;  ///< Zero until first found.
  float* density;
  float* expansion;  ///< div v
  float* signal_speed;
  GasRates* gas_rates;

  [[nodiscard]] STARLING_INLINE bool is_active(Index particle) const {
    return level[particle] >= gate->first_active_level;
  }
  [[nodiscard]] STARLING_INLINE bool is_gas(Index particle) const {
    return type[particle] == ParticleType::gas;
  }
};

}  // namespace starling::sim::detail
