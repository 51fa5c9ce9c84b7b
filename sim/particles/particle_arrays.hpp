// Particles as a back end holds them: in internal units, and in the order of their keys.
#pragma once

#include "primitives/core/count.hpp"
#include "sim/particles/gate.hpp"
#include "sim/particles/particles.hpp"

namespace starling::sim::detail {

/// Acceleration and potential with G = 1.
template <class Real>
struct Field {
  Vector<Real> acceleration;
  Real potential;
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
  Index* origin;             ///< The place in the input.
  float* last_acceleration;  ///< |gravity| of the last step, which scales the error allowed; infinite if
                             ///< unknown.
  StoredField* gravity;

  // Null when there is no gas.
  GasState* gas;
  float* smoothing_length;  ///< Zero until first found.
  float* density;
  float* expansion;  ///< div v
  float* signal_speed;
  GasRates* gas_rates;

  [[nodiscard]] simt::Count<Index> count() const { return {&gate->particles, size}; }
  [[nodiscard]] STARLING_INLINE bool is_gas(Index particle) const {
    return type[particle] == ParticleType::gas;
  }
};

}  // namespace starling::sim::detail
