// A three-vector of any number type: float, double or a SIMD vector of floats.
#pragma once

#include <cmath>

#include "sim/math/number.hpp"

namespace starling::sim {

template <class T>
struct Vector {
  T x, y, z;

  bool operator==(const Vector&) const = default;

  STARLING_INLINE Vector& operator+=(const Vector& other) { return *this = *this + other; }
  STARLING_INLINE Vector& operator-=(const Vector& other) { return *this = *this - other; }

  STARLING_INLINE friend Vector operator+(const Vector& a, const Vector& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  STARLING_INLINE friend Vector operator-(const Vector& a, const Vector& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  STARLING_INLINE friend Vector operator-(const Vector& a) { return {-a.x, -a.y, -a.z}; }
  STARLING_INLINE friend Vector operator*(T factor, const Vector& a) {
    return {factor * a.x, factor * a.y, factor * a.z};
  }
  STARLING_INLINE friend T dot(const Vector& a, const Vector& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  STARLING_INLINE friend Vector cross(const Vector& a, const Vector& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

using Vector3f = Vector<float>;
using Vector3d = Vector<double>;

template <class To, class From>
STARLING_INLINE Vector<To> vector_cast(const Vector<From>& a) {
  return {static_cast<To>(a.x), static_cast<To>(a.y), static_cast<To>(a.z)};
}

template <class Real>
STARLING_INLINE Vector<Real> splat(const Vector<Scalar<Real>>& a) {
  return {splat<Real>(a.x), splat<Real>(a.y), splat<Real>(a.z)};
}

template <class T>
STARLING_INLINE Vector<T> minimum(Vector<T> a, Vector<T> b) {
  return {minimum(a.x, b.x), minimum(a.y, b.y), minimum(a.z, b.z)};
}

template <class T>
STARLING_INLINE Vector<T> maximum(Vector<T> a, Vector<T> b) {
  return {maximum(a.x, b.x), maximum(a.y, b.y), maximum(a.z, b.z)};
}

/// Component by component.
template <class T>
STARLING_INLINE Vector<T> product(const Vector<T>& a, const Vector<T>& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

template <class T>
STARLING_INLINE T length(const Vector<T>& a) {
  return std::sqrt(dot(a, a));
}

/// For the force in a close pair, whose square would overflow.
STARLING_INLINE float wide_length(const Vector3f& a) {
  constexpr float scale = 0x1p64F;
  const float plain = length(a);
  return plain < infinity ? plain : scale * length(1 / scale * a);
}

}  // namespace starling::sim
