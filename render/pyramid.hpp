// An image at successive halvings. Level 0 is the finest, and a cell of level l covers 2^l by 2^l of its
// cells, overhanging the right and bottom edges where the size is odd.
#pragma once

#include <array>
#include <cstddef>

#include "primitives/memory/buffer.hpp"
#include "render/image.hpp"

namespace starling::render {

inline constexpr int most_levels = 12;

/// Enough that the top level is a few cells across, and at least three.
inline int levels_for(Size size) {
  int levels = 3;
  while (levels < most_levels && std::max(size.width, size.height) >> levels >= 4) ++levels;
  return levels;
}

/// The number of pixels in one cell.
STARLING_INLINE float cell_area(int level) { return static_cast<float>(1 << (2 * level)); }

/// A view of a pyramid's images, which can be passed to a kernel.
template <class T>
struct Levels {
  std::array<Image<T>, most_levels> image{};
  int top = 0;
};

template <class T>
class Pyramid {
 public:
  Pyramid() = default;

  /// Holds levels `first` to `top` of a picture of this size. The contents start undefined.
  Pyramid(primitives::Memory& memory, Size size, int first, int top) {
    levels_.top = top;
    std::size_t cells = 0;
    for (int level = 0; level <= top; ++level, size = size.halved()) {
      if (level >= first) levels_.image[level].size = size;
      cells += levels_.image[level].size.cells();
    }
    cells_ = primitives::Buffer<T>(memory, cells);
    T* next = cells_.data();
    for (Image<T>& image : levels_.image) {
      image.cells = next;
      next += image.size.cells();
    }
  }

  [[nodiscard]] const Levels<T>& levels() const { return levels_; }
  [[nodiscard]] int top() const { return levels_.top; }
  Image<T> operator[](int level) const { return levels_.image[level]; }

  /// Of all levels.
  [[nodiscard]] const primitives::Buffer<T>& cells() const { return cells_; }

  void clear() const { cells_.clear(); }

 private:
  primitives::Buffer<T> cells_;
  Levels<T> levels_;
};

/// Fills the levels from 1 to `top` from level 0.
template <class Executor>
void halve_up_to(Executor& executor, const Pyramid<float>& pyramid, int top) {
  for (int level = 1; level <= top; ++level) {
    const Image<float> fine = pyramid[level - 1];
    const Image<float> coarse = pyramid[level];
    for_each_cell(executor, coarse.size,
                  [=] STARLING_HOST_DEVICE(int x, int y) { coarse(x, y) = halved(fine, x, y); });
  }
}

}  // namespace starling::render
