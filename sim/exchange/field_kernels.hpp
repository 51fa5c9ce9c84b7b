// What the exchange does for one row of a field: check it, store it, or show it to a callback.
#pragma once

#include "sim/exchange/exchange.hpp"

namespace starling::sim::detail {

STARLING_INLINE ColumnSums operator+(ColumnSums a, const ColumnSums& b) {
  a.bounds = Enclose{}(a.bounds, b.bounds);
  a.sum += b.sum;
  a.above_zero += b.above_zero;
  a.first_bad = minimum(a.first_bad, b.first_bad);
  for (std::size_t type = 0; type < particle_types; ++type)
    a.first_of_type[type] = minimum(a.first_of_type[type], b.first_of_type[type]);
  return a;
}

struct ColumnRule {
  int columns;
  double least = -infinity;
  double most = infinity;
  bool is_whole = false;

  static ColumnRule of(const Field& field) {
    if (!is_integer(field.element)) return {field.columns, field.columns > 1 ? -infinity : 0};
    const double most = std::ldexp(1.0, 8 * static_cast<int>(field.bytes())) - 1;
    return {1, 0, field.name == "type" ? particle_types - 1 : most, true};
  }
};

struct SumsOfRow {
  ArrayView values;
  ColumnRule rule;

  STARLING_INLINE static ColumnSums none() {
    return {
        Box<double>::empty(), 0, 0, no_point, {no_point, no_point, no_point, no_point, no_point, no_point}};
  }

  STARLING_INLINE ColumnSums operator[](Index row) const {
    const double first = values.at(row);
    const Vector3d all = rule.columns > 1 ? values.vector_at(row) : Vector3d{first, first, first};
    const bool is_good = std::isfinite(dot(all, all)) && first >= rule.least && first <= rule.most &&
                         (!rule.is_whole || first == std::floor(first));
    ColumnSums sums{Box<double>::around(all), first, first > 0 ? 1U : 0U, is_good ? no_point : row, {}};
    for (std::size_t type = 0; type < particle_types; ++type)
      sums.first_of_type[type] = first == static_cast<double>(type) ? row : no_point;
    return sums;
  }
};

template <class Number>
struct TakeRow {
  ParticleView view;
  ArrayView values;
  Number* array;
  int columns;
  TypeMask carriers;
  double per_unit;

  STARLING_INLINE void operator()(Index i) const {
    if (view.is_removed(i) || !includes(carriers, view.type[i])) return;
    const Index row = view.origin[i];
    if constexpr (std::is_same_v<Number, std::uint64_t>) {  // which a double cannot hold
      if (values.element == Element::uint64) {
        array[i] = static_cast<const Number*>(values.data)[row * values.row_stride];
        return;
      }
    }
    for (int column = 0; column < columns; ++column)
      array[std::size_t{i} * columns + column] = static_cast<Number>(per_unit * values.at(row, column));
  }
};

/// Velocities and energies lack their closing kick, so that is foreseen.
struct GatherRow {
  enum class Kind : std::uint8_t { plain, id, velocity, energy };

  ActiveParticles active;
  FieldReader reader;
  Kind kind;
  int columns;
  OutputArray output;

  STARLING_INLINE void operator()(Index row) const {
    const Index i = active.slots[row];
    const ParticleArrays& particles = active.dynamics.particles();
    if (output.element == Element::uint64) {
      static_cast<std::uint64_t*>(output.data)[row] =
          kind == Kind::id ? particles.id_of(i)
                           : static_cast<std::uint64_t>(reader.exists() ? reader.at(i) : 0);
      return;
    }
    Vector3d change{};
    if (kind == Kind::velocity)
      change = active.kick_to_come(i) * active.dynamics.acceleration(i, active.clock.now);
    if (kind == Kind::energy && particles.is_gas(i))
      change.x = maximum(active.kick_to_come(i) * particles.heating[i], -reader.in_internal_units(i));
    for (int column = 0; column < columns; ++column) {
      const double to_come = column == 0 ? change.x : column == 1 ? change.y : change.z;
      output.put(std::size_t{row} * columns + column,
                 reader.exists() ? reader.at(i, column) + reader.unit * to_come : 0);
    }
  }
};

struct AddRow {
  ActiveParticles active;
  ArrayView values;
  Addition what;
  double per_unit;

  STARLING_INLINE void operator()(Index row) const {
    const Index i = active.slots[row];
    const ParticleArrays& particles = active.dynamics.particles();
    if (what == Addition::heating) {
      if (particles.is_gas(i)) particles.heating[i] += static_cast<float>(per_unit * values.at(row));
      return;
    }
    const Vector3f acceleration = vector_cast<float>(per_unit * values.vector_at(row));
    particles.external[i].acceleration += acceleration;
    if (particles.is_gas(i)) particles.gas_acceleration[i] += acceleration;
  }
};

}  // namespace starling::sim::detail
