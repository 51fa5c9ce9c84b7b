// The one table of particle fields. It drives allocation, sorting, spawning, merging, checkpoints, snapshots,
// Python, the viewer and the estimate of memory.
//
// A new field is a member of `ParticleArrays` and a row here. Add the row at the end: files store
// `picture.quantity` as a place in this order. Checkpoints store the names, so those must not change.
#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <tuple>

#include "sim/particles/field.hpp"

namespace starling::sim::detail {

// clang-format off
inline constexpr std::tuple field_rows{
    Row<&ParticleArrays::position>(Field{"position"}.living(Life::in_record).measuring(dimension::length)
        .shown_as("positions", "Coordinates").as_input()),
    Row<&ParticleArrays::velocity>(Field{"velocity"}.needing(Feature::motion).living(Life::in_record)
        .measuring(dimension::velocity).stretched(-1.5).shown_as("velocities", "Velocities").as_input()),
    Row<&ParticleArrays::mass>(Field{"mass"}.living(Life::in_record).measuring(dimension::mass)
        .shown_as("masses", "Masses").as_input()),
    Row<&ParticleArrays::type>(Field{"type"}.living(Life::in_record).shown_as("types").as_input()),
    Row<&ParticleArrays::level>(Field{"level"}.living(Life::in_record)),
    Row<&ParticleArrays::origin>(Field{"origin"}.living(Life::in_record)),
    Row<&ParticleArrays::last_acceleration>(Field{"last_acceleration"}.living(Life::in_record)
        .starting_at(infinity)),
    Row<&ParticleArrays::component>(Field{"component"}.needing(Feature::components).living(Life::in_record)
        .shown_as("components", "ComponentIndex").as_input()),
    Row<&ParticleArrays::id>(Field{"id"}.needing(Feature::stored_ids).shown_as("ids", "ParticleIDs")
        .as_input()),
    Row<&ParticleArrays::exact_mass>(Field{"exact_mass"}.needing(Feature::changing)
        .measuring(dimension::mass)),
    Row<&ParticleArrays::wants_child>(Field{"wants_child"}.needing(Feature::changing)),
    Row<&ParticleArrays::gravity>(Field{"gravity"}.living(Life::derived)),
    Row<&ParticleArrays::external>(Field{"external"}.needing(Feature::external).living(Life::derived)),

    Row<&ParticleArrays::internal_energy>(Field{"internal_energy"}.needing(Feature::gas)
        .carried_by(only_gas).measuring(dimension::specific_energy)
        .shown_as("internal_energies", "InternalEnergy").as_input().at_least(0)),
    Row<&ParticleArrays::smoothing_length>(Field{"smoothing_length"}.needing(Feature::gas)
        .carried_by(only_gas).measuring(dimension::length).shown_as("smoothing_lengths", "SmoothingLength")),
    Row<&ParticleArrays::density>(Field{"density"}.needing(Feature::gas).carried_by(only_gas)
        .measuring(dimension::density).shown_as("densities", "Density")),
    Row<&ParticleArrays::pressure>(Field{"pressure"}.needing(Feature::gas).carried_by(only_gas)
        .living(Life::derived).measuring(dimension::pressure).stretched(-2).shown_as("pressures", "Pressure")),
    Row<&ParticleArrays::sound_speed>(Field{"sound_speed"}.needing(Feature::gas).carried_by(only_gas)
        .living(Life::derived).measuring(dimension::velocity).stretched(-1).shown_as("sound_speeds")),
    Row<&ParticleArrays::viscosity_alpha>(Field{"viscosity_alpha"}.needing(Feature::gas)
        .carried_by(only_gas).shown_as("viscosity_alphas", "ArtificialViscosity")),
    Row<&ParticleArrays::gas_acceleration>(Field{"gas_acceleration"}.needing(Feature::gas)
        .carried_by(only_gas)),
    Row<&ParticleArrays::heating>(Field{"heating"}.needing(Feature::gas).carried_by(only_gas)),
    Row<&ParticleArrays::h_growth>(Field{"h_growth"}.needing(Feature::gas).carried_by(only_gas)),
    Row<&ParticleArrays::divergence>(Field{"divergence"}.needing(Feature::gas).carried_by(only_gas)),
    Row<&ParticleArrays::balsara>(Field{"balsara"}.needing(Feature::gas).carried_by(only_gas)),
    Row<&ParticleArrays::grad_h_pressure>(Field{"grad_h_pressure"}.needing(Feature::gas)
        .carried_by(only_gas)),
    Row<&ParticleArrays::grad_h_softening>(Field{"grad_h_softening"}.needing(Feature::gas)
        .carried_by(only_gas)),
    Row<&ParticleArrays::gas_step>(Field{"gas_step"}.needing(Feature::gas).carried_by(only_gas)
        .starting_at(infinity)),
    Row<&ParticleArrays::first_level>(Field{"first_level"}.needing(Feature::gas).carried_by(only_gas)),
    Row<&ParticleArrays::lacks_neighbours>(Field{"lacks_neighbours"}.needing(Feature::gas)
        .carried_by(only_gas)),
    Row<&ParticleArrays::neighbour_limit>(Field{"neighbour_limit"}.needing(Feature::waking)
        .carried_by(only_gas).living(Life::derived)),

    Row<&ParticleArrays::step_bound>(Field{"step_bound"}.needing(Feature::motion).living(Life::derived)),
    Row<&ParticleArrays::sink_radius>(Field{"sink_radius"}.needing(Feature::sink_radii)
        .carried_by(only_sinks).measuring(dimension::length).shown_as("sink_radii", "SinkRadius").as_input()),
    Row<&ParticleArrays::long_origin>(Field{"long_origin"}.needing(Feature::long_origins)),
    Row<&ParticleArrays::gradients>(Field{"gradients"}.needing(Feature::matrix_scheme).carried_by(only_gas)),

    Row<&ParticleArrays::temperature>(Field{"temperature"}.needing(Feature::temperatures).carried_by(only_gas)
        .always_in("K").shown_as("temperatures", "Temperature")),
    Row<&ParticleArrays::metallicity>(Field{"metallicity"}.needing(Feature::metals)
        .carried_by(only_gas | only_stars).shown_as("metallicities", "Metallicity").as_input().at_least(0)),
    Row<&ParticleArrays::star_formation_rate>(Field{"star_formation_rate"}.needing(Feature::star_formation)
        .carried_by(only_gas).always_in("Msun/yr").shown_as("star_formation_rates", "StarFormationRate")),
    Row<&ParticleArrays::formation_time>(Field{"formation_time"}.needing(Feature::star_ages)
        .carried_by(only_stars).measuring(dimension::time)
        .shown_as("formation_times", "StellarFormationTime").as_input()),
    Row<&ParticleArrays::supernova_delay>(Field{"supernova_delay"}.needing(Feature::star_formation)
        .carried_by(only_stars).measuring(dimension::time).shown_as("supernova_delays", "SupernovaDelay")
        .as_input().at_least(0)),
    Row<&ParticleArrays::blast>(Field{"blast"}.needing(Feature::star_formation).carried_by(only_stars)),

    Row<&ParticleArrays::material>(Field{"material"}.needing(Feature::materials).carried_by(only_gas)
        .shown_as("materials", "MaterialIDs").as_input()),
    Row<&ParticleArrays::interface_state>(Field{"interface_state"}.needing(Feature::interfaces)
        .carried_by(only_gas)),
    Row<&ParticleArrays::kinematic_viscosity>(Field{"kinematic_viscosity"}.needing(Feature::disc_viscosity)
        .carried_by(only_gas)),
};
// clang-format on

/// The same rows, for loops at run time.
inline constexpr std::array fields =
    std::apply([](const auto&... rows) { return std::array{rows.field...}; }, field_rows);

static_assert(sizeof(ParticleArrays) == offsetof(ParticleArrays, position) + fields.size() * sizeof(void*),
              "each array of ParticleArrays needs a row");

/// Null if there is none.
inline const Field* find_field(std::string_view name) {
  for (const Field& field : fields) {
    if (field.name == name) return &field;
  }
  return nullptr;
}

inline const Field& field_named(std::string_view name) {
  if (const Field* field = find_field(name)) return *field;
  throw std::logic_error("there is no field called " + std::string(name));
}

template <std::size_t row>
inline constexpr Life life_of = fields[row].life;
template <std::size_t row>
inline constexpr TypeMask carriers_of = fields[row].carriers;
inline constexpr std::size_t field_count = fields.size();

/// Copies one particle's fields that have this life. Those that its type does not carry become zero.
template <Life life, std::size_t row = 0>
STARLING_INLINE void copy_fields(const ParticleArrays& from, Index source, const ParticleArrays& to,
                                 Index target, ParticleType type) {
  if constexpr (row == field_count) {
    return;
  } else if constexpr (life_of<row> != life) {
    copy_fields<life, row + 1>(from, source, to, target, type);
  } else {
    using ThisRow = std::tuple_element_t<row, std::remove_const_t<decltype(field_rows)>>;
    const auto* const array = ThisRow::array_in(from);
    typename ThisRow::Value value{};
    if (array != nullptr && includes(carriers_of<row>, type)) value = array[source];
    // Every load comes before the first store, so that the loads overlap.
    copy_fields<life, row + 1>(from, source, to, target, type);
    if (array != nullptr) ThisRow::array_in(to)[target] = value;
  }
}

}  // namespace starling::sim::detail
