// A run's materials as kernels see them: in the solver's units, and by particle.
#pragma once

#include <limits>

#include "sim/materials/substance.hpp"
#include "sim/sph/gas_arrays.hpp"

namespace starling::sim::detail {

/// Takes the place of `GasThermal`. P / rho² does not follow from c, so it needs a word; c and 1 / rho only
/// scale the viscosity, so they share one, and a source is still three loads.
struct alignas(16) MaterialThermal {
  float pressure_term;
  ShortPair speed_and_volume;
  float grad_h;
  ShockState shock;
};

struct MaterialSet {
  const Substance<float>* substances = nullptr;
  Index count = 0;
  float density_unit = 0;  ///< This and the next are in SI units.
  float speed_unit = 0;

  /// Null for an ID that the run does not know.
  [[nodiscard]] STARLING_INLINE const Substance<float>* find(std::uint16_t id) const {
    for (Index k = 0; k < count; ++k) {
      if (substances[k].id == id) return substances + k;
    }
    return nullptr;
  }

  /// An unknown material is not a number, which ends the run. A density is zero until it is first found.
  [[nodiscard]] STARLING_INLINE ThermalState at(std::uint16_t id, float density, float energy) const {
    constexpr float unknown = std::numeric_limits<float>::quiet_NaN();
    const Substance<float>* const substance = find(id);
    if (substance == nullptr) return {unknown, unknown};
    if (density == 0) return {};
    const auto [pressure, speed] = substance->at(density_unit * density, energy_unit() * energy);
    return {pressure / density_unit / energy_unit(), speed / speed_unit};
  }

  [[nodiscard]] STARLING_INLINE float temperature(std::uint16_t id, float density, float energy) const {
    const Substance<float>* const substance = find(id);
    return substance != nullptr ? substance->temperature(density_unit * density, energy_unit() * energy) : 0;
  }

  [[nodiscard]] STARLING_INLINE ThermalState predicted_state(const GasArrays& gas, Index i,
                                                             float density) const {
    return at(gas.particles.material[i], density, gas.predicted_energy(i));
  }

  [[nodiscard]] STARLING_INLINE MaterialThermal thermal_now(const GasArrays& gas, Index i,
                                                            Index lagging) const {
    if (lagging == no_node) return stored(gas)[i];
    const float density = gas.predicted_density(i);
    return thermal_of(gas, i, predicted_state(gas, i, density), density);
  }

  /// Stores the state at this density, for users and for neighbours.
  STARLING_INLINE void publish(const GasArrays& gas, Index i, float density) const {
    const ThermalState state = predicted_state(gas, i, density);
    gas.store(i, state);
    stored(gas)[i] = thermal_of(gas, i, state, density);
  }

  [[nodiscard]] STARLING_INLINE float energy_unit() const { return speed_unit * speed_unit; }

 private:
  STARLING_INLINE static MaterialThermal* stored(const GasArrays& gas) {
    return reinterpret_cast<MaterialThermal*>(gas.thermal);
  }

  STARLING_INLINE static MaterialThermal thermal_of(const GasArrays& gas, Index i, ThermalState state,
                                                    float density) {
    const GasThermal plain = gas.predicted_thermal(i, state, density);
    const float pressure_term = state.pressure * plain.volume * plain.volume;
    return {pressure_term,
            {state.sound_speed, plain.volume},
            gas.particles.grad_h_pressure[i] * pressure_term + gas.particles.grad_h_softening[i],
            plain.shock};
  }
};

}  // namespace starling::sim::detail
