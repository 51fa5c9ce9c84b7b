// The vectors of a `Particles`, each with its row of the field table, so that host code need not list them.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/particles/field_table.hpp"

namespace starling::sim::detail {

// These two are worked out from `gravity` and the external field, when a user asks.
inline constexpr Field acceleration_column{.name = "acceleration",
                                           .dimension = dimension::acceleration,
                                           .plural = "accelerations",
                                           .dataset = "Acceleration",
                                           .columns = 3};
inline constexpr Field potential_column{.name = "potential",
                                        .dimension = dimension::specific_energy,
                                        .plural = "potentials",
                                        .dataset = "Potential"};

/// Whether users see it, and `Particles` has no member for it.
constexpr bool is_extra(const Field& field) {
  constexpr std::array<std::string_view, 8> members{
      "type", "id", "mass", "position", "velocity", "internal_energy", "density", "smoothing_length"};
  return field.is_shown() && std::find(members.begin(), members.end(), field.name) == members.end();
}

/// Calls visit(field, vector) for each member, which may be empty, and for each extra field that is present.
template <class MaybeConstParticles, class Visit>
void for_each_column(MaybeConstParticles& particles, const Visit& visit) {
  const std::size_t size = particles.size();
  visit(field_named("position"), particles.position);
  visit(field_named("velocity"), particles.velocity);
  visit(field_named("mass"), particles.mass);
  visit(field_named("type"), particles.type);
  visit(field_named("id"), particles.id);
  visit(acceleration_column, particles.acceleration);
  visit(potential_column, particles.potential);
  visit(field_named("internal_energy"), particles.internal_energy);
  visit(field_named("density"), particles.density);
  visit(field_named("smoothing_length"), particles.smoothing_length);
  for (auto& [name, column] : particles.extra) {
    const Field* field = find_field(name);
    if (field != nullptr && is_extra(*field) && (column.empty() || column.size() == size))
      visit(*field, column);
  }
}

/// Every field that users see.
std::vector<const Field*> shown_fields();

/// On this rank alone. A field that only one of the two has is zero for the other's particles.
void append_particles(const Particles& more, Particles& all);

/// `places` are in rising order.
void erase_particles(Particles& particles, const std::vector<std::size_t>& places);

/// Leaves only the fields that a run starts from.
void drop_results(Particles& particles);

/// Throws if an extra field is unknown, or is an input with a value that its array cannot hold.
void check_extra_fields(const Particles& particles);

}  // namespace starling::sim::detail
