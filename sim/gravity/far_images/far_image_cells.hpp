// The far images' field as a local expansion in each cell of a coarse grid. At a particle that costs a
// twentieth of the Chebyshev series, from which the expansions are found one axis at a time.
#pragma once

#include <vector>

#include "sim/gravity/far_images/chebyshev.hpp"
#include "sim/gravity/fmm/lane_locals.hpp"

namespace starling::sim::detail {

struct FarImageCells {
  /// The images are then 18 times as far as a cell's corner, and the force is good to 6 / 18^5 at worst.
  static constexpr Index side = 16;
  static constexpr Index count = side * side * side;
  /// A row of the basis is one derivative at one cell. Harmonic series need only two along z.
  static constexpr Index derivatives = expansion_order + 1;
  static constexpr Index y_rows = side * derivatives;
  static constexpr Index z_rows = side * 2;

  Vector3d width;
  float radius;
  double laplacian_per_mass;       ///< Of psi, which the mean density gives.
  const AxisTerms<double>* basis;  ///< [axis][cell][derivative], with lengths in radii.
  double* coefficients;            ///< [a][b][c]
  double* after_z;                 ///< [a][b][z row]
  double* after_y;                 ///< [a][y row][z row]
  const double* mass;
  StoredLocal* local;

  static std::vector<AxisTerms<double>> basis_for(const Vector3d& period, double radius) {
    std::vector<AxisTerms<double>> rows;
    for (const double length : {period.x, period.y, period.z}) {
      for (Index cell = 0; cell < side; ++cell) {
        for (const auto& row :
             chebyshev<expansion_order>((2.0 * cell + 1) / side - 1, 2 * radius / length).terms)
          rows.push_back(row);
      }
    }
    return rows;
  }

  STARLING_INLINE void sum_along_z(Index item) const {
    const Index row = item % z_rows;
    after_z[item] = sum(2, row / 2, row % 2, coefficients + item / z_rows * far_image_order, 1);
  }

  STARLING_INLINE void sum_along_y(Index item) const {
    const Index row = item / z_rows % y_rows;
    const Index a = item / (z_rows * y_rows);
    after_y[item] = sum(1, row / derivatives, row % derivatives,
                        after_z + a * far_image_order * z_rows + item % z_rows, z_rows);
  }

  STARLING_INLINE void sum_along_x(Index cell) const {
    const FarImageTerm at = FarImageTerm::at(cell, side);
    unrolled<0, harmonic_terms(expansion_order)>([&](auto n) STARLING_INLINE_LAMBDA {
      constexpr Term t = harmonic_term(decltype(n)::value);
      const double* column = after_y + (at.y * derivatives + t.b) * z_rows + 2 * at.z + t.c;
      local[cell][n] =
          static_cast<float>(sum(0, at.x, t.a, column, y_rows * z_rows)) / (t.order() > 0 ? radius : 1);
    });
  }

  STARLING_INLINE void add_to(GravityField<float>& field, const Vector3d& position) const {
    // Between rebuilds a particle may be a little outside the box.
    const auto along = [](double cells) STARLING_INLINE_LAMBDA {
      return static_cast<Index>(minimum(maximum(cells, 0.0), side - 0.5));
    };
    const Vector<Index> at{along(position.x / width.x), along(position.y / width.y),
                           along(position.z / width.z)};
    const Vector3f offset =
        vector_cast<float>(position - product(width, vector_cast<double>(at) + Vector3d{0.5, 0.5, 0.5}));
    const StoredLocal own = local[(at.x * side + at.y) * side + at.z];
    Local<float, 1> at_point = l2l<1>(own, radius, offset, 0);
    // The expansion took its second derivative along z from Laplace's equation.
    const float rise = static_cast<float>(laplacian_per_mass * *mass) * offset.z;
    at_point[0] += 0.5F * rise * offset.z;
    at_point[3] += rise;
    add_local(field, at_point);
  }

 private:
  [[nodiscard]] STARLING_INLINE double sum(Index axis, Index cell, Index derivative, const double* terms,
                                           Index stride) const {
    const AxisTerms<double>& weights = basis[(axis * side + cell) * derivatives + derivative];
    double total = 0;
    for (Index n = 0; n < far_image_order; ++n) total += weights.terms[n] * terms[n * stride];
    return total;
  }
};

}  // namespace starling::sim::detail
