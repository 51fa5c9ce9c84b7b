// What a run does. That decides which fields its particles have.
#pragma once

#include <cstdint>

#include "sim/settings.hpp"

namespace starling::sim::detail {

enum class Feature : std::uint8_t {
  any,     ///< Every run has this one.
  motion,  ///< All but gravity called alone.
  gas,
  waking,  ///< Gas with block steps.
  external,
  components,    ///< The particles come from more than one.
  stored_ids,    ///< The IDs do not simply count up in the order of the input.
  changing,      ///< Particles may be removed or spawned, and change their type or mass.
  sink_radii,    ///< Some sinks have their own.
  long_origins,  ///< The ranks together have so many particles that `origin` may not tell them apart.
  matrix_scheme,
  cooling,
  metals,
  star_ages,
  star_formation,  ///< Or supernovae that are still to come.
  temperatures,
  materials,
  interfaces,  ///< Their densities are corrected.
  disc_viscosity,
};

class FeatureSet {
 public:
  [[nodiscard]] STARLING_INLINE bool has(Feature feature) const { return (bits_ & bit_of(feature)) != 0; }

  [[nodiscard]] FeatureSet with(Feature feature, bool is_used = true) const {
    FeatureSet changed;
    changed.bits_ = is_used ? bits_ | bit_of(feature) : bits_ & ~bit_of(feature);
    return changed;
  }

  /// Adds or drops those that depend on the settings. Masses that have changed stay changed, and stars stay.
  [[nodiscard]] FeatureSet suited_to(const Settings& settings) const {
    const bool has_gas = has(Feature::gas);
    const bool has_stars = has(Feature::star_formation) || (has_gas && settings.stars.efficiency > 0);
    const bool has_materials = has_gas && settings.gas.eos == EquationOfState::materials;
    return with(Feature::waking, has_gas && settings.time.may_use_levels())
        .with(Feature::external, settings.external.is_present())
        .with(Feature::changing,
              has(Feature::changing) || has_stars || (has_gas && settings.sinks.radius > 0))
        .with(Feature::matrix_scheme, has_gas && settings.gas.scheme == GasScheme::matrix)
        .with(Feature::cooling, has_gas && settings.cooling.is_on())
        .with(Feature::metals,
              has(Feature::metals) || has_stars || (has_gas && settings.cooling.kind == Cooling::metals))
        .with(Feature::star_ages, has(Feature::star_ages) || has_stars)
        .with(Feature::star_formation, has_stars)
        .with(Feature::temperatures, has_materials || (has_gas && settings.cooling.is_on()))
        .with(Feature::materials, has_materials)
        .with(Feature::interfaces, has_materials && settings.gas.corrects_interfaces)
        .with(Feature::disc_viscosity, has_gas && settings.gas.disc_alpha > 0);
  }

  bool operator==(const FeatureSet&) const = default;

 private:
  STARLING_INLINE static std::uint32_t bit_of(Feature feature) {
    return 1U << static_cast<unsigned>(feature);
  }

  std::uint32_t bits_ = 1;
};

}  // namespace starling::sim::detail
