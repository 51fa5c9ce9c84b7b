// From a run's internal energies to kelvin.
#pragma once

#include "sim/units/constants.hpp"
#include "sim/units/units.hpp"

namespace starling::sim::detail {

/// The temperature at which P / rho is 1.
inline double kelvin_per_pressure_ratio(const Units& units, double molecular_weight) {
  return units.of(dimension::specific_energy) * molecular_weight * cgs::proton_mass / cgs::boltzmann_constant;
}

/// The temperature of an internal energy of 1, in an ideal gas of this molecular weight.
inline double kelvin_per_energy(const Units& units, double gamma, double molecular_weight) {
  return (gamma - 1) * kelvin_per_pressure_ratio(units, molecular_weight);
}

}  // namespace starling::sim::detail
