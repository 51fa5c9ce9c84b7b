// What the kernels of the fast multipole method read and write.
#pragma once

#include <cstddef>

#include "sim/gravity/fmm/softened_cloud.hpp"
#include "sim/gravity/fmm/tolerance.hpp"
#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/gravity/periodic/images.hpp"
#include "sim/tree/coasting.hpp"
#include "sim/tree/demand.hpp"

namespace starling::sim::detail {

/// What the MAC needs of a node as a source.
struct alignas(16) SourceMac {
  float mass;
  float low_power;   ///< The relative power of the quadrupole.
  float high_power;  ///< The largest of the higher orders.
  float support;     ///< The largest softening support inside.
};

/// What a cloud needs beside the multipole.
struct alignas(8) CloudData {
  float least_support;
  float zz_moment;
};

/// What the MAC needs of a node as a target.
struct alignas(8) TargetMac {
  float weakest;  ///< The least acceleration inside, against which errors count.
  float share;  ///< Scales the error allowed. It is low for planes and lines, whose errors add up coherently.
};

/// Marks a node in a leaf's near list as a softened cloud. No node or particle has so high an index.
inline constexpr Index cloud_mark = Index{1} << 30U;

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

  /// What a node is as a source.
  Columns& add_moments_to(Columns& columns) const {
    for (std::size_t plane = 0; plane < MultipoleStore::planes; ++plane)
      columns.add(multipoles.quads + plane * multipoles.plane_size);
    return columns.add(source_mac, cloud);
  }

  [[nodiscard]] STARLING_INLINE bool is_active_node(Index node) const {
    return tree.level[node] >= particles.gate->first_active_level;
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

  [[nodiscard]] STARLING_INLINE Body point_of_cloud(Index node, Index point) const {
    return cloud_point(multipoles.load(node), cloud[node].zz_moment, tree.node[node].radius, point);
  }
};

}  // namespace starling::sim::detail
