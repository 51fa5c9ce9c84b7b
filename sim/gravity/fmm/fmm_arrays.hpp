// What the kernels of the fast multipole method read and write.
#pragma once

#include <cstddef>

#include "sim/gravity/fmm/softened_cloud.hpp"
#include "sim/gravity/fmm/tolerance.hpp"
#include "sim/gravity/periodic/images.hpp"
#include "sim/tree/coasting.hpp"

namespace starling::sim::detail {

/// What the MAC needs of a node as a source.
struct alignas(16) SourceMac {
  float mass;
  float low_power;   ///< The relative power of the quadrupole.
  float high_power;  ///< The largest of the higher orders.
  float support;     ///< The largest softening support inside.
};

/// What a softened M2P needs beside the multipole.
struct alignas(8) CloudData {
  float least_support;
  float zz_moment;
};

/// What the MAC needs of a node as a target.
struct alignas(8) TargetMac {
  float weakest;  ///< The least acceleration inside, against which errors count.
  float share;  ///< Scales the error allowed. It is low for planes and lines, whose errors add up coherently.
};

/// Marks a source in a leaf's M2P list as a softened cloud.
inline constexpr Index softened_mark = Index{1} << 30U;

/// Multipoles are stored in planes of four floats, so that lanes that read siblings share cache lines.
struct MultipoleStore {
  struct alignas(16) Quad {
    float terms[4];
  };
  static constexpr int dipole_terms = 3;
  static constexpr int stored_terms = harmonic_terms(multipole_order) - dipole_terms;
  static constexpr int planes = (stored_terms + 3) / 4;

  Quad* quads;
  Index plane_size;

  [[nodiscard]] STARLING_INLINE Multipole<float> load(Index node) const {
    Quad loaded[planes];
    unrolled<0, planes>([&](auto plane) STARLING_INLINE_LAMBDA { loaded[plane] = at(plane, node); });
    Multipole<float> multipole{};
    unrolled<0, stored_terms>(
        [&](auto k) STARLING_INLINE_LAMBDA { multipole[term_of(k)] = loaded[k / 4].terms[k % 4]; });
    return multipole;
  }

  STARLING_INLINE void store(Index node, const Multipole<float>& multipole) const {
    Quad packed[planes] = {};
    unrolled<0, stored_terms>(
        [&](auto k) STARLING_INLINE_LAMBDA { packed[k / 4].terms[k % 4] = multipole[term_of(k)]; });
    unrolled<0, planes>([&](auto plane) STARLING_INLINE_LAMBDA { at(plane, node) = packed[plane]; });
  }

 private:
  STARLING_INLINE static int term_of(int stored) { return stored == 0 ? 0 : stored + dipole_terms; }
  [[nodiscard]] STARLING_INLINE Quad& at(int plane, Index node) const {
    return quads[std::size_t{plane_size} * static_cast<unsigned>(plane) + node];
  }
};

struct FmmArrays {
  TreeArrays tree;
  ParticleArrays particles;

  MultipoleStore multipoles;
  SourceMac* source_mac;
  CloudData* cloud;
  TargetMac* target_mac;

  Supports<float> supports;
  Tolerance tolerance;
  Images images;

  [[nodiscard]] STARLING_INLINE bool is_active_node(Index node) const {
    return tree.level[node] >= particles.gate->first_active_level;
  }

  /// A pair of these leaves that is closer than this needs `add_close_pair`. Zero if the softening is wider.
  [[nodiscard]] STARLING_INLINE float close_distance(Index target, float source_radius) const {
    const float distance = tolerance.close_distance(tree.node[target].radius + source_radius);
    return distance > cloud[target].least_support ? distance : 0;
  }

  [[nodiscard]] STARLING_INLINE ExactPoint exact_point(Index particle) const {
    return {position_now(particles, tree.lagging_clock(), particle), tree.body[particle].mass,
            supports.inverse_of(particles.type[particle])};
  }

  /// A target, as it sees this image.
  [[nodiscard]] STARLING_INLINE ExactPoint exact_point(Index particle, Index image) const {
    ExactPoint point = exact_point(particle);
    point.position -= images.shift[image];
    return point;
  }

  /// Adds a source that is marked as softened. A pair uses the larger of its two supports.
  template <class Real>
  STARLING_INLINE void add_softened_m2p(GravityField<Real>& sum, Index source, const Vector<Real>& to_source,
                                        Real target_inverse_support) const {
    SoftenedCloud::of(multipoles.load(source), cloud[source].zz_moment, tree.node[source].radius)
        .add_to(sum, to_source, minimum(target_inverse_support, splat<Real>(1 / source_mac[source].support)));
  }
};

}  // namespace starling::sim::detail
