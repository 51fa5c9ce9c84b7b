// The Chebyshev moments of all the masses in a periodic box. Seen from the far images, a node of a sixteenth
// of the box is as good as its multipole, so a few thousand nodes stand for any number of particles.
#pragma once

#include "sim/gravity/far_images/chebyshev.hpp"
#include "sim/gravity/fmm/fmm_arrays.hpp"

namespace starling::sim::detail {

/// Picks the largest nodes that are small enough, and the leaves that are not. Over all ranks they hold each
/// particle once.
struct TilesTheBox {
  TreeArrays tree;
  float widest;

  [[nodiscard]] STARLING_INLINE bool is_small(Index node) const { return tree.node[node].radius <= widest; }

  STARLING_INLINE bool operator()(Index node) const {
    if (node >= tree.counts->nodes || !(is_small(node) || tree.node[node].is_leaf())) return false;
    if (!tree.elsewhere.own.holds(tree.stretch_of(node).first)) return false;
    while (node != 0) {
      node = tree.parent[node];
      if (is_small(node)) return false;
    }
    return true;
  }
};

struct BoxMoments {
  static constexpr Index plane = far_image_order * far_image_order;
  using Plane = Series<float, plane>;

  FmmArrays gravity;
  TilesTheBox tiling;
  Subset tiles;
  Vector3d scale;  ///< Makes each side 2 long.
  Index parts;
  double* part_moments;  ///< [term in a plane][part][order in x]

  /// Sums one part of the tiles, for the terms of one order in x.
  STARLING_INLINE void gather(Index part, Index order) const {
    // This rounds each share to a multiple of 2^-47, for a total mass near 1. Their sums are then exact, and
    // so the same however the tiles are dealt out.
    constexpr double rounder = 48;
    double* const total = part_moments + part * far_image_order + order;
    const Index stride = parts * far_image_order;
    const Index share = simt::divide_up(tiles.count.value(), parts);
    const Index end = minimum((part + 1) * share, tiles.count.value());
    for (Index term = 0; term < plane; ++term) total[term * stride] = 0;
    for (Index place = part * share; place < end; ++place) {
      Plane sum{};
      add_tile(tiles[place], order, sum);
      STARLING_UNROLL
      for (int term = 0; term < int{plane}; ++term) total[term * stride] += (sum[term] + rounder) - rounder;
    }
  }

  [[nodiscard]] STARLING_INLINE double add_up_parts(Index term) const {
    double sum = 0;
    for (Index part = 0; part < parts; ++part)
      sum += part_moments[(term % plane * parts + part) * far_image_order + term / plane];
    return sum;
  }

 private:
  STARLING_INLINE void add_tile(Index node, Index order, Plane& sum) const {
    if (tiling.is_small(node)) return add_multipole(node, order, sum);
    const Range range = gravity.tree.particles[node];
    for (Index particle = range.first; particle < range.end(); ++particle) {
      const Vector3f point = in_box(gravity.particles.position[particle]);
      add_product(gravity.particles.mass[particle] * pick(chebyshev<0>(point.x, 0.0F)[0], order),
                  chebyshev<0>(point.y, 0.0F)[0], chebyshev<0>(point.z, 0.0F)[0], sum);
    }
  }

  /// The mean density makes the kernel's Laplacian a constant, so the trace of the second moments counts.
  STARLING_INLINE void add_multipole(Index index, Index order, Plane& sum) const {
    const Node node = gravity.tree.node[index];
    const Multipole<float> multipole = gravity.multipoles.load(index);
    const float trace = gravity.cloud[index].zz_moment;
    const Vector3f point = in_box(node.centre());
    const Vector3f step = -node.radius * vector_cast<float>(scale);
    const auto x = chebyshev<multipole_order>(point.x, step.x);
    const auto y = chebyshev<multipole_order>(point.y, step.y);
    const auto z = chebyshev<2>(point.z, step.z);
    Series<AxisTerms<float>, 2> by_z{};
    unrolled<0, harmonic_terms(multipole_order)>([&](auto m) STARLING_INLINE_LAMBDA {
      constexpr Term t = harmonic_term(decltype(m)::value);
      const float weight =
          (multipole[m] + (t.order() == 2 && (t.a == 2 || t.b == 2) ? trace : 0)) * pick(x[t.a], order);
      STARLING_UNROLL
      for (int b = 0; b < int{far_image_order}; ++b) by_z[t.c][b] += weight * y[t.b][b];
    });
    add_product(1, by_z[0], z[0], sum);
    add_product(1, by_z[1], z[1], sum);
    add_product(trace * pick(x[0], order), y[0], z[2], sum);
  }

  [[nodiscard]] STARLING_INLINE Vector3f in_box(const Vector3d& position) const {
    return vector_cast<float>(product(scale, position) - Vector3d{1, 1, 1});
  }

  /// An index would move the terms out of registers.
  STARLING_INLINE static float pick(const AxisTerms<float>& terms, Index order) {
    float picked = 0;
    STARLING_UNROLL
    for (int a = 0; a < int{far_image_order}; ++a) picked = a == static_cast<int>(order) ? terms[a] : picked;
    return picked;
  }

  STARLING_INLINE static void add_product(float weight, const AxisTerms<float>& y, const AxisTerms<float>& z,
                                          Plane& sum) {
    STARLING_UNROLL
    for (int b = 0; b < int{far_image_order}; ++b) {
      STARLING_UNROLL
      for (int c = 0; c < int{far_image_order}; ++c)
        sum[b * int{far_image_order} + c] += weight * y[b] * z[c];
    }
  }
};

}  // namespace starling::sim::detail
