// An axis-aligned box.
#pragma once

#include "sim/math/vector.hpp"

namespace starling::sim {

template <class T>
struct Box {
  Vector<T> low, high;

  STARLING_INLINE static Box empty() {
    return {splat<T>({infinity, infinity, infinity}), -splat<T>({infinity, infinity, infinity})};
  }
  STARLING_INLINE static Box around(const Vector<T>& point) { return {point, point}; }

  [[nodiscard]] STARLING_INLINE Box moved(const Vector<T>& by) const { return {low + by, high + by}; }
  [[nodiscard]] STARLING_INLINE Box grown(T by) const {
    return {low - Vector<T>{by, by, by}, high + Vector<T>{by, by, by}};
  }

  [[nodiscard]] STARLING_INLINE T longest_side() const {
    const Vector<T> sides = high - low;
    return maximum(sides.x, maximum(sides.y, sides.z));
  }

  /// The square of the shortest distance between the two boxes; zero where they overlap.
  [[nodiscard]] STARLING_INLINE T gap_squared(const Box& other) const {
    const Vector<T> gap = maximum(maximum(low - other.high, other.low - high), Vector<T>{});
    return dot(gap, gap);
  }

  /// The square of the longest distance between a point of each.
  [[nodiscard]] STARLING_INLINE T span_squared(const Box& other) const {
    const Vector<T> span = maximum(high - other.low, other.high - low);
    return dot(span, span);
  }
};

/// A box in the form that measures to a point in the fewest steps.
struct CentredBox {
  Vector3f middle;
  Vector3f half_sides;

  STARLING_INLINE static CentredBox of(const Box<float>& box) {
    const Vector3f middle = 0.5F * (box.low + box.high);
    return {middle, maximum(box.high - middle, middle - box.low)};
  }

  [[nodiscard]] STARLING_INLINE float gap_squared(const Vector3f& point) const {
    const Vector3f apart = point - middle;
    const Vector3f beyond = Vector3f{absolute(apart.x), absolute(apart.y), absolute(apart.z)} - half_sides;
    const Vector3f gap{positive_part(beyond.x), positive_part(beyond.y), positive_part(beyond.z)};
    return dot(gap, gap);
  }
};

struct Enclose {
  template <class T>
  STARLING_INLINE Box<T> operator()(const Box<T>& a, const Box<T>& b) const {
    return {minimum(a.low, b.low), maximum(a.high, b.high)};
  }
};

}  // namespace starling::sim
