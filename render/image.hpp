// Images in back-end memory, stored row by row from the top, and how to halve and double them.
// Cell (x, y) covers [x, x + 1) by [y, y + 1), so its centre is at half-integers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "primitives/core/count.hpp"

namespace starling::render {

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;

  [[nodiscard]] STARLING_HOST_DEVICE Index cells() const { return static_cast<Index>(width * height); }
  [[nodiscard]] Size halved() const { return {(width + 1) / 2, (height + 1) / 2}; }
};

/// Ready for an sRGB display.
struct alignas(4) Pixel {
  std::uint8_t red, green, blue, alpha;

  bool operator==(const Pixel&) const = default;
};

/// Does not own its cells.
template <class T>
struct Image {
  T* cells = nullptr;
  Size size;

  [[nodiscard]] STARLING_INLINE bool contains(int x, int y) const {
    return x >= 0 && x < size.width && y >= 0 && y < size.height;
  }

  STARLING_INLINE T& operator()(int x, int y) const { return cells[y * size.width + x]; }

  /// Beyond the edge, the edge repeats.
  [[nodiscard]] STARLING_INLINE T nearest(int x, int y) const {
    return (*this)(std::clamp(x, 0, size.width - 1), std::clamp(y, 0, size.height - 1));
  }
};

/// Cell (x, y) of an image with twice the resolution, by bilinear interpolation. Keeps the mean.
template <class T>
STARLING_INLINE T doubled(const Image<T>& coarse, int x, int y) {
  const int near_x = x >> 1;
  const int near_y = y >> 1;
  const int far_x = std::clamp(near_x + 2 * (x & 1) - 1, 0, coarse.size.width - 1);
  const int far_y = std::clamp(near_y + 2 * (y & 1) - 1, 0, coarse.size.height - 1);
  return 0.5625F * coarse(near_x, near_y) + 0.1875F * (coarse(far_x, near_y) + coarse(near_x, far_y)) +
         0.0625F * coarse(far_x, far_y);
}

/// Cell (x, y) of an image with half the resolution. The weights are 1, 3, 3, 1 rather than a box, so that
/// what moves from one coarse cell to the next does so gradually. Keeps the mean.
STARLING_INLINE float halved(const Image<float>& fine, int x, int y) {
  const auto along = [&](int row) {
    return fine.nearest(2 * x - 1, row) + 3 * (fine.nearest(2 * x, row) + fine.nearest(2 * x + 1, row)) +
           fine.nearest(2 * x + 2, row);
  };
  return (along(2 * y - 1) + 3 * (along(2 * y) + along(2 * y + 1)) + along(2 * y + 2)) / 64;
}

namespace detail {

template <int run_length, class Body>
struct RunOfCells {
  int width;
  int runs_per_row;
  Body body;

  STARLING_INLINE void operator()(Index run) const {
    const int y = static_cast<int>(run) / runs_per_row;
    const int first = static_cast<int>(run) % runs_per_row * run_length;
    const int end = std::min(first + run_length, width);
    for (int x = first; x < end; ++x) body(x, y);
  }
};

}  // namespace detail

/// Calls body(x, y) for each cell, in any order.
template <class Executor, class Body>
void for_each_cell(Executor& executor, Size size, Body body) {
  // A GPU wants neighbouring threads on neighbouring cells; a CPU wants one thread on a stretch of a row.
  constexpr int run_length = Executor::cooperative ? 1 : 128;
  const int runs_per_row = simt::divide_up(size.width, run_length);
  executor.for_each(static_cast<Index>(runs_per_row * size.height),
                    detail::RunOfCells<run_length, Body>{size.width, runs_per_row, body});
}

}  // namespace starling::render
