// Points that fill a periodic box evenly.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "sim/ranks/communicator.hpp"
#include "sim/settings.hpp"

namespace starling::sim {

enum class Layout : std::uint8_t { cubic, close_packed, glass };

/// The side of the smallest box that a layout can fill, in mean spacings.
inline double cell_side(Layout layout) { return layout == Layout::close_packed ? std::cbrt(4.0) : 1; }

struct GridRequest {
  std::uint64_t across = 0;  ///< Particles per unit length. Zero derives it from the particle count.
  std::uint64_t layers = 8;
  Layout layout = Layout::cubic;
};

/// Lengths are in cells of the layout (see `cell_side`). A glass is relaxed with the gas's own SPH kernel,
/// repeats every dozen spacings or so, and may have a few points more or fewer than there are cells. Each
/// rank gets an even slice.
std::vector<Vector3d> fill_box(const Vector3d& whole_sides, Layout layout, const GasSettings& gas,
                               std::uint64_t seed, const detail::Communicator& ranks = {});

}  // namespace starling::sim
