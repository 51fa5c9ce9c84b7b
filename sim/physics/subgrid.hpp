// What cooling, star formation and supernovae share. They act after the closing kick, on particles whose step
// has ended, and over all of that step.
#pragma once

#include <cstring>

#include "sim/cooling/primordial.hpp"
#include "sim/math/hash.hpp"
#include "sim/physics/ledger.hpp"
#include "sim/sph/gas_arrays.hpp"
#include "sim/units/temperature.hpp"

namespace starling::sim::detail {

/// n_H in a cubic centimetre, of a density of 1.
inline double hydrogen_per_density(const Settings& settings) {
  return settings.units.of(dimension::density) * hydrogen_share / cgs::proton_mass;
}

/// T / mu in kelvin, of an internal energy of 1.
inline double theta_per_energy(const Settings& settings) {
  return kelvin_per_energy(settings.units, settings.gas.gamma, /*molecular_weight=*/1);
}

struct Subgrid {
  GasArrays gas;
  Accounts<float>* accounts;  ///< Of each active particle, in this substep.
  std::uint64_t seed;

  /// Otherwise the forces are only found anew, and nothing may change.
  [[nodiscard]] STARLING_INLINE bool advances() const { return gas.clock->length > 0; }

  /// The physical length of the step that has ended.
  [[nodiscard]] STARLING_INLINE float step_of(Index i) const {
    const ParticleArrays& particles = gas.particles;
    return static_cast<float>(
        gas.clock->physical_duration(gas.clock->step_so_far(particles.first_level_of(i))));
  }

  /// Uniform from 0 to 1, by the seed, the time and the two IDs.
  [[nodiscard]] STARLING_INLINE double draw(Index i, Index other) const {
    const double time = gas.clock->time_after_substep();
    std::uint64_t bits = 0;
    std::memcpy(&bits, &time, sizeof(bits));
    return as_uniform(
        hashed(hashed(hashed(hashed(seed, 1), bits), gas.particles.id_of(i)), gas.particles.id_of(other)));
  }
};

}  // namespace starling::sim::detail
