// A symmetric matrix of three rows.
#pragma once

#include "sim/math/vector.hpp"

namespace starling::sim::detail {

template <class Real>
struct SymmetricMatrix {
  Vector<Real> diagonal;
  Vector<Real> off;  ///< yz, zx, xy

  /// This multiple of the identity.
  STARLING_INLINE static SymmetricMatrix isotropic(Real value) { return {{value, value, value}, {}}; }

  /// The outer product of two parallel vectors.
  STARLING_INLINE static SymmetricMatrix outer(const Vector<Real>& a, const Vector<Real>& b) {
    return {product(a, b), {a.y * b.z, a.z * b.x, a.x * b.y}};
  }

  STARLING_INLINE SymmetricMatrix operator+(const SymmetricMatrix& other) const {
    return {diagonal + other.diagonal, off + other.off};
  }
  STARLING_INLINE friend SymmetricMatrix operator*(Real factor, const SymmetricMatrix& matrix) {
    return {factor * matrix.diagonal, factor * matrix.off};
  }

  [[nodiscard]] STARLING_INLINE Real trace() const { return diagonal.x + diagonal.y + diagonal.z; }

  template <class Other>
  STARLING_INLINE Vector<Other> operator*(const Vector<Other>& v) const {
    return {diagonal.x * v.x + off.z * v.y + off.y * v.z, off.z * v.x + diagonal.y * v.y + off.x * v.z,
            off.y * v.x + off.x * v.y + diagonal.z * v.z};
  }

  /// The inverse times the determinant.
  [[nodiscard]] STARLING_INLINE SymmetricMatrix cofactors() const {
    const Vector<Real>& d = diagonal;
    return {{d.y * d.z - off.x * off.x, d.z * d.x - off.y * off.y, d.x * d.y - off.z * off.z},
            {off.y * off.z - d.x * off.x, off.z * off.x - d.y * off.y, off.x * off.y - d.z * off.z}};
  }

  [[nodiscard]] STARLING_INLINE Real determinant() const {
    const SymmetricMatrix minors = cofactors();
    return diagonal.x * minors.diagonal.x + off.z * minors.off.z + off.y * minors.off.y;
  }

  /// v·Mv, from the squares of v's components and twice their products, in the order of `off`.
  template <class Other>
  [[nodiscard]] STARLING_INLINE Other form(const Vector<Other>& squares,
                                           const Vector<Other>& products) const {
    return diagonal.x * squares.x + diagonal.y * squares.y + diagonal.z * squares.z + off.x * products.x +
           off.y * products.y + off.z * products.z;
  }
};

}  // namespace starling::sim::detail
