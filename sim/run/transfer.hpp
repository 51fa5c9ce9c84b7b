// Puts the user's particles into a back end, field by field.
#pragma once

#include "sim/execution/download.hpp"
#include "sim/particles/field.hpp"
#include "sim/particles/internal_units.hpp"
#include "sim/step/backend.hpp"

namespace starling::sim::detail {

/// Beyond this a run has `Feature::long_origins`. The other half is left for children.
inline constexpr std::uint64_t most_short_origins = std::uint64_t{1} << 31U;

BackendSetup setup_for(const Particles& particles, const Settings& settings, const InternalUnits& units,
                       Capacities room);

/// Adds room for imports and for an uneven share, if there are other ranks. Too little costs time and changes
/// no result.
BackendSetup among(const Communicator& ranks, BackendSetup setup);

/// The back end must have been made from `setup_for` these particles. It then has no exact masses yet.
void upload_particles(const Particles& particles, const InternalUnits& units, Backend& backend);

/// `input_masses` are in the user's units, by origin; each rank has a slice.
void upload_exact_masses(std::span<const double> input_masses, const InternalUnits& units, Backend& backend);

/// With a value in internal units.
void fill_field(const Field& field, double value, Backend& backend);

Population population_of(Backend& backend);

/// The slots that are in use.
template <class T>
std::vector<T> download_array(Backend& backend, const T* array) {
  return downloaded(backend.memory(), array, population_of(backend).owned);
}

}  // namespace starling::sim::detail
