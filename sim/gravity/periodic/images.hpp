// The copies of a periodic box that a tree walk visits. In open space there is only the box itself.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "primitives/memory/buffer.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

using Image = std::uint16_t;
inline constexpr Image home_image = 0;

struct Images {
  const Vector3d* shift;
  Index count;

  /// Where a target must be to see the tree as it sees this image of it.
  [[nodiscard]] STARLING_INLINE Node facing(Node target, Index image) const {
    if (image != home_image) target.set_centre(target.centre() - shift[image]);
    return target;
  }
};

/// How many copies on either side it takes to cover a distance.
inline int copies_within(double reach, double period) {
  return period > 0 ? static_cast<int>(std::ceil(reach / period)) : 0;
}

class ImageTable {
 public:
  ImageTable() = default;

  /// All the copies that come closer to the box than `reach` on every axis.
  ImageTable(primitives::Memory& memory, const PeriodicBox& box, double reach) {
    const auto steps = [&](double period) {
      std::vector<double> along{0};
      for (int copy = 1; copy <= copies_within(reach, period); ++copy) {
        along.insert(along.end(), {copy * period, -copy * period});
      }
      return along;
    };
    std::vector<Vector3d> shifts;
    for (const double x : steps(box.period.x)) {
      for (const double y : steps(box.period.y)) {
        for (const double z : steps(box.period.z)) shifts.push_back({x, y, z});
      }
    }
    shifts_ = {memory, std::span<const Vector3d>(shifts)};
  }

  [[nodiscard]] Images images() const { return {shifts_.data(), static_cast<Index>(shifts_.size())}; }

 private:
  primitives::Buffer<Vector3d> shifts_;
};

}  // namespace starling::sim::detail
