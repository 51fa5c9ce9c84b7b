// One field's values as users see them, wherever the array lies.
#pragma once

#include "sim/particles/field.hpp"
#include "sim/particles/internal_units.hpp"

namespace starling::sim::detail {

/// What turns the solver's numbers into the user's.
inline double unit_of(const Field& field, const InternalUnits& units) {
  return units.of(field.dimension) *
         units.stretch(field.name == "internal_energy" ? 3 - (3 * units.gamma) : field.stretch);
}

struct FieldReader {
  ArrayView values;
  const ParticleType* type;
  TypeMask carriers;
  float least;
  double unit;

  static FieldReader of(const Field& field, const void* array, const ParticleType* type,
                        const InternalUnits& units) {
    return {{.data = array,
             .element = field.element,
             .device = {},
             .rows = 0,
             .row_stride = field.columns,
             .column_stride = 1},
            type,
            field.carriers,
            field.least,
            unit_of(field, units)};
  }

  [[nodiscard]] STARLING_INLINE bool exists() const { return values.data != nullptr; }

  [[nodiscard]] STARLING_INLINE double in_internal_units(Index particle, int column = 0) const {
    return includes(carriers, type[particle]) ? maximum<double>(values.at(particle, column), least) : 0;
  }

  [[nodiscard]] STARLING_INLINE double at(Index particle, int column = 0) const {
    return unit * in_internal_units(particle, column);
  }
};

}  // namespace starling::sim::detail
