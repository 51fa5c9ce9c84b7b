// Friends-of-friends (Davis et al. 1985, ApJ 292, 371) by union-find over the occupied cells of a grid. The
// larger root is always hung under the smaller, so the result does not depend on timing.
#pragma once

#include "primitives/core/atomic.hpp"
#include "sim/measure/kernels.hpp"

namespace starling::sim::detail {

struct Friends {
  using Place = std::uint32_t;

  LinkGrid grid;
  const Vector3d* position;  ///< Wrapped, and ordered by cell.
  const std::uint64_t* key;  ///< Of each occupied cell, rising.
  const Place* first;        ///< Its first point. One more entry ends the last.
  Place* parent;
  Place cells;
  const Place* index;  ///< Of the first cell from each multiple of 2^index_shift on.
  unsigned index_shift;
  Place last_entry;

  [[nodiscard]] STARLING_INLINE Vector<int> cell_of(const Vector3d& x) const {
    const auto along = [](double apart, double per_length, int count) STARLING_INLINE_LAMBDA {
      return minimum(static_cast<int>(apart * per_length), count - 1);
    };
    return {along(x.x - grid.corner.x, grid.cells_per_length.x, grid.cells.x),
            along(x.y - grid.corner.y, grid.cells_per_length.y, grid.cells.y),
            along(x.z - grid.corner.z, grid.cells_per_length.z, grid.cells.z)};
  }

  [[nodiscard]] STARLING_INLINE std::uint64_t key_of(const Vector<int>& cell) const {
    return (static_cast<std::uint64_t>(cell.x) * grid.cells.y + cell.y) * grid.cells.z + cell.z;
  }

  [[nodiscard]] STARLING_INLINE Place root_of(Place cell) const {
    using primitives::detail::load_relaxed;
    for (Place above = load_relaxed(parent + cell); above != cell;) {
      const Place next = load_relaxed(parent + above);
      if (next != above) primitives::detail::store_relaxed(parent + cell, next);  // halves the path
      cell = above;
      above = next;
    }
    return cell;
  }

  /// The first cell with at least this key, which is known to lie from `cell` to `end`.
  [[nodiscard]] STARLING_INLINE Place first_from(std::uint64_t least, Place cell, Place end) const {
    while (cell < end) {
      const Place middle = (cell + end) / 2;
      key[middle] < least ? cell = middle + 1 : end = middle;
    }
    return cell;
  }

  /// With those up to `reach` cells away. A pass at 1 joins most of a dense core, and so spares that at 2
  /// from trying all the pairs of cells that have no friends.
  STARLING_INLINE void link_to_neighbours(Place cell, int reach) const {
    Place root = root_of(cell);
    for_each_near(cell_of(position[first[cell]]), reach, true, [&](Place other) STARLING_INLINE_LAMBDA {
      if (primitives::detail::load_relaxed(parent + other) == root) return;
      root = root_of(root);
      if (root != root_of(other) && have_friends(cell, other)) join(root, other);
    });
  }

  /// That of the nearest point within a link, or `no_group`.
  [[nodiscard]] STARLING_INLINE Place nearest_cell(const Vector3d& x) const {
    double least = grid.link * grid.link;
    Place nearest = no_group;
    for_each_near(cell_of(x), 2, false, [&](Place cell) STARLING_INLINE_LAMBDA {
      for (Place j = first[cell]; j < first[cell + 1]; ++j) {
        if (const double distance = squared_distance(x, j); distance < least) {
          least = distance;
          nearest = cell;
        }
      }
    });
    return nearest;
  }

 private:
  [[nodiscard]] STARLING_INLINE double squared_distance(const Vector3d& x, Place j) const {
    const Vector3d apart = grid.box.nearest(position[j] - x);
    return dot(apart, apart);
  }

  [[nodiscard]] STARLING_INLINE bool have_friends(Place cell, Place other) const {
    for (Place i = first[cell]; i < first[cell + 1]; ++i) {
      for (Place j = first[other]; j < first[other + 1]; ++j) {
        if (squared_distance(position[i], j) <= grid.link * grid.link) return true;
      }
    }
    return false;
  }

  STARLING_INLINE void join(Place a, Place b) const {
    for (a = root_of(a), b = root_of(b); a != b; a = root_of(a), b = root_of(b)) {
      const Place larger = maximum(a, b);
      if (primitives::detail::atomic_compare_exchange(parent + larger, larger, minimum(a, b)) == larger)
        return;
    }
  }

  /// Open axes have empty cells at both ends, so they may wrap like the others.
  template <class Visit>
  STARLING_INLINE void for_each_near(const Vector<int>& at, int reach, bool only_half,
                                     const Visit& visit) const {
    const Vector<int> n = grid.cells;
    const auto wrap = [](int cell, int count) STARLING_INLINE_LAMBDA {
      return cell < 0 ? cell + count : cell < count ? cell : cell - count;
    };
    for (int dx = only_half ? 0 : -reach; dx <= reach; ++dx) {
      for (int dy = only_half && dx == 0 ? 0 : -reach; dy <= reach; ++dy) {
        const std::uint64_t row = key_of({wrap(at.x + dx, n.x), wrap(at.y + dy, n.y), 0});
        const int low = at.z + (only_half && dx == 0 && dy == 0 ? 1 : -reach);
        const int high = at.z + reach;
        for_each_between(row + maximum(low, 0), row + minimum(high, n.z - 1), visit);
        if (low < 0) for_each_between(row + (low + n.z), row + n.z - 1, visit);
        if (high >= n.z) for_each_between(row, row + (high - n.z), visit);
      }
    }
  }

  template <class Visit>
  STARLING_INLINE void for_each_between(std::uint64_t least, std::uint64_t most, const Visit& visit) const {
    const std::uint64_t entry = least >> index_shift;
    Place cell = first_from(least, index[entry], entry == last_entry ? cells : index[entry + 1]);
    for (; cell < cells && key[cell] <= most; ++cell) visit(cell);
  }
};

}  // namespace starling::sim::detail
