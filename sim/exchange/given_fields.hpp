// Particles' fields in another program's arrays, on the host or on the GPU.
#pragma once

#include <vector>

#include "sim/particles/field.hpp"

namespace starling::sim::detail {

/// In the user's units, with a row for each origin. The field must be an input.
struct GivenField {
  const Field* field;
  ArrayView values;
};

/// To start from, with no copy on the host. Fields that are left out are zero, and IDs count up from that.
struct GivenParticles {
  std::vector<GivenField> columns;  ///< Among them the positions, masses and types.
  Particles sample;                 ///< Some of the rows, with each type that there is.

  [[nodiscard]] std::size_t size() const { return columns.front().values.rows; }
};

}  // namespace starling::sim::detail
