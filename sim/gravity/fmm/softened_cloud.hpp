// A node that is small beside the softening length acts as a cloud of six equal points, which have its mass,
// centre and second moments. Without that, all the particles within one softening length of each other would
// have to meet one by one.
//
// The points are at ±√3 times the columns of a square root of the covariance, as in the cubature rule of
// Stroud (1971, Approximate Calculation of Multiple Integrals). They also have most of a filled cell's fourth
// moments, whose errors would all have one sign if a series left them out.
#pragma once

#include "sim/gravity/fmm/expansion.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

inline constexpr Index cloud_points = 6;

/// A softened potential is not harmonic, so it depends on the trace of the second moments too. The multipole
/// lacks the trace, and `zz_moment` restores it.
STARLING_INLINE Body cloud_point(const Multipole<float>& multipole, float zz_moment, float radius,
                                 Index point) {
  constexpr float padding = 1e-5F;  // above rounding, so that a line or a plane has a square root too
  const float per_mass = quotient(1.0F, multipole[0]);
  const float xx = 2 * per_mass * (multipole[fixed<harmonic_index({2, 0, 0})>] + zz_moment) + padding;
  const float yy = 2 * per_mass * (multipole[fixed<harmonic_index({0, 2, 0})>] + zz_moment) + padding;
  const float zz = 2 * per_mass * zz_moment + padding;
  const float xy = per_mass * multipole[fixed<harmonic_index({1, 1, 0})>];
  const float xz = per_mass * multipole[fixed<harmonic_index({1, 0, 1})>];
  const float yz = per_mass * multipole[fixed<harmonic_index({0, 1, 1})>];

  // Cholesky's factors.
  const auto scaled = [](const Vector3f& column, float pivot) STARLING_INLINE_LAMBDA {
    return inverse_sqrt(maximum(pivot, padding / 2)) * column;
  };
  const Vector3f first = scaled({xx, xy, xz}, xx);
  const float yy_left = yy - first.y * first.y;
  const Vector3f second = scaled({0, yy_left, yz - first.y * first.z}, yy_left);
  const float zz_left = zz - first.z * first.z - second.z * second.z;
  const Vector3f third = scaled({0, 0, zz_left}, zz_left);

  const float reach = (point % 2 == 0 ? 1.7320508F : -1.7320508F) * radius;
  return {reach * (point < 2 ? first : point < 4 ? second : third), multipole[0] * (1.0F / cloud_points)};
}

}  // namespace starling::sim::detail
