// Points in another program's arrays.
#pragma once

#include "sim/particles/array_view.hpp"

namespace starling::sim::detail {

inline constexpr Index no_point = ~Index{0};

/// The sources, and after them the targets, which have no mass.
struct PointSet {
  ArrayView positions;
  ArrayView masses;
  ArrayView targets = {};

  [[nodiscard]] STARLING_INLINE std::size_t size() const { return positions.rows + targets.rows; }
  [[nodiscard]] STARLING_INLINE double mass(Index i) const { return i < positions.rows ? masses.at(i) : 0; }
  [[nodiscard]] STARLING_INLINE Vector3d position(Index i) const {
    return i < positions.rows ? positions.vector_at(i)
                              : targets.vector_at(i - static_cast<Index>(positions.rows));
  }
};

}  // namespace starling::sim::detail
