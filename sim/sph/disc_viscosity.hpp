// The viscosity of an accretion disc (Shakura & Sunyaev 1973, A&A 24, 337):
//
//   nu = alpha (P / rho) / Omega
//
// Omega is that of a circular orbit about a point at `external.centre` that has the particle's potential.
// Unlike the force, that does not vanish between a star and a planet.
#pragma once

#include "sim/sph/gas_arrays.hpp"
#include "sim/tree/active_sets.hpp"

namespace starling::sim::detail {

struct FindDiscViscosity {
  GasArrays gas;
  Subset active;
  Vector3d centre;
  float alpha;

  STARLING_INLINE void operator()(Index place) const {
    const ParticleArrays& particles = gas.particles;
    const Index i = active[place];
    if (!particles.is_gas(i)) return;
    const float depth = -gas.G * particles.gravity[i].potential -
                        (particles.external != nullptr ? particles.external[i].potential : 0);
    const float radius = length(vector_cast<float>(particles.position[i] - centre));
    particles.kinematic_viscosity[i] =
        depth > 0 ? alpha * particles.pressure[i] / particles.density[i] * radius / std::sqrt(depth) : 0;
  }
};

}  // namespace starling::sim::detail
