// Cools or heats one particle, at its density. However fast that is, it never limits the step.
#pragma once

#include "sim/cooling/cooling_table.hpp"
#include "sim/physics/subgrid.hpp"

namespace starling::sim::detail {

class RadiativeCooling : public Subgrid {
 public:
  /// `cells` is null without cooling.
  RadiativeCooling(const Subgrid& shared, const Settings& settings, const CoolingCell* cells)
      : Subgrid(shared),
        cells_(cells),
        hydrogen_per_density_(static_cast<float>(hydrogen_per_density(settings))),
        theta_per_energy_(theta_per_energy(settings)),
        exposure_per_time_(static_cast<float>((settings.gas.gamma - 1) * hydrogen_share *
                                              CoolingTable::rate_unit / cgs::boltzmann_constant *
                                              settings.units.time())),
        floor_(static_cast<float>(settings.cooling.temperature_floor)),
        expands_(settings.cosmology.expands()) {}

  /// Opens the accounts of any active particle.
  STARLING_INLINE void cool(Index i) const {
    accounts[i] = {};
    const ParticleArrays& particles = gas.particles;
    if (cells_ == nullptr || !particles.is_gas(i) || !advances()) return;
    const CoolingCurve curve = curve_of(i);
    const double before = theta_of(i);
    const float least = floor_ / static_cast<float>(neutral_weight);
    double theta = curve.theta_after(maximum<double>(before, least),
                                     exposure_per_time_ * hydrogen_of(i) * step_of(i), least);
    if (theta * ionised_weight < floor_ && curve.kelvin(static_cast<float>(theta)) < floor_)
      theta = curve.theta_at(floor_);
    particles.internal_energy[i] = theta / (theta_per_energy_ * gas.clock->now.physical_energy());
    accounts[i].radiated = static_cast<float>(particles.mass[i] * (before - theta) / theta_per_energy_);
  }

  STARLING_INLINE void store_temperature(Index i) const {
    if (cells_ != nullptr && gas.particles.is_gas(i))
      gas.particles.temperature[i] = curve_of(i).kelvin(static_cast<float>(theta_of(i)));
  }

 private:
  [[nodiscard]] STARLING_INLINE float hydrogen_of(Index i) const {
    return hydrogen_per_density_ * gas.clock->now.physical_density(gas.particles.density[i]);
  }

  [[nodiscard]] STARLING_INLINE double theta_of(Index i) const {
    return theta_per_energy_ * gas.clock->now.physical_energy() * gas.particles.internal_energy[i];
  }

  [[nodiscard]] STARLING_INLINE CoolingCurve curve_of(Index i) const {
    const float* const metallicity = gas.particles.metallicity;
    return {cells_, hydrogen_of(i), metallicity != nullptr ? maximum(metallicity[i], 0.0F) : 0,
            expands_ ? static_cast<float>(1 / gas.clock->now.a - 1) : -1};
  }

  const CoolingCell* cells_;
  float hydrogen_per_density_;
  double theta_per_energy_;
  float exposure_per_time_;  ///< For n_H = 1.
  float floor_;              ///< In kelvin.
  bool expands_;
};

}  // namespace starling::sim::detail
