// What the gravity kernels read and write.
#pragma once

#include <cstddef>

#include "sim/gravity/softened_cloud.hpp"
#include "sim/gravity/tolerance.hpp"
#include "sim/periodic/images.hpp"

namespace starling::sim::detail {

/// What the opening test needs of a node as a source.
struct alignas(16) Strength {
  float mass;
  float low_power;   ///< The relative power of the quadrupole.
  float high_power;  ///< The largest of the higher orders.
  float support;     ///< The largest softening support inside.
};

/// What it takes to treat a node as a softened cloud.
struct alignas(8) Softness {
  float least_support;
  float zz_moment;
};

/// What the opening test needs of a node as a target.
struct alignas(8) Demand {
  float weakest;  ///< The acceleration against which errors inside it count.
  float share;    ///< Of the usual error. On a plane or a line errors align, and so add up to more.
};

/// Marks a source in a leaf's list of evaluated nodes as a softened cloud.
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

struct GravityArrays {
  TreeArrays tree;
  const Gate* gate;
  const ParticleType* type;
  const Level* level;
  const float* last_acceleration;
  StoredField* field;

  MultipoleStore multipoles;
  Strength* strength;
  Softness* softness;
  Demand* demand;

  Supports<float> supports;
  Tolerance tolerance;
  Images images;

  [[nodiscard]] STARLING_INLINE bool is_active(Index particle) const {
    return level[particle] >= gate->first_active_level;
  }
  [[nodiscard]] STARLING_INLINE bool is_active_node(Index node) const {
    return tree.level[node] >= gate->first_active_level;
  }

  /// Adds a source that is marked as softened. A pair uses the larger of its two supports.
  template <class Real>
  STARLING_INLINE void add_cloud(Field<Real>& sum, Index source, const Vector<Real>& to_source,
                                 Real target_inverse_support) const {
    SoftenedCloud::of(multipoles.load(source), softness[source].zz_moment, tree.node[source].radius)
        .add_to(sum, to_source, minimum(target_inverse_support, splat<Real>(1 / strength[source].support)));
  }
};

}  // namespace starling::sim::detail
