// Limits the step by passages through or past clusters and galaxies, whose pull would be missed by a step
// that jumps over them. The clumps are the smallest inner nodes that hold a few percent of all the mass, and
//
//   dt = share sqrt(distance² + size²) / relative speed
#pragma once

#include "primitives/core/atomic.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

struct Clumps {
  static constexpr float least_share = 1.0F / 30;
  static constexpr Index most = 32;

  struct alignas(16) Clump {
    Vector3f centre;     ///< From `origin`, at the time `found_at`.
    float size_squared;  ///< The mean square of the distance from the centre.
    Vector3f velocity;
  };

  Clump clump[most];  ///< In an order that depends on timing, so only a minimum may be taken over them.
  Index count;
  Vector3d origin;
  double found_at;
  Box<float> velocities;
  float least_size_squared;

  STARLING_INLINE void summarise() {
    velocities = Box<float>::empty();
    least_size_squared = infinity;
    for (Index k = 0; k < count; ++k) {
      velocities = Enclose{}(velocities, Box<float>::around(clump[k].velocity));
      least_size_squared = minimum(least_size_squared, clump[k].size_squared);
    }
  }

  /// At most `passage_squared`, wherever the particle is.
  [[nodiscard]] STARLING_INLINE float least_passage_squared(const Vector3d& velocity) const {
    return quotient(least_size_squared,
                    velocities.span_squared(Box<float>::around(vector_cast<float>(velocity))));
  }

  /// The least of (distance² + size²) / speed². The clumps are taken to coast.
  [[nodiscard]] STARLING_INLINE float passage_squared(const Vector3d& position, const Vector3d& velocity,
                                                      float softening, double time,
                                                      const PeriodicBox& box) const {
    const Vector3f place = vector_cast<float>(position - origin);
    const Vector3f motion = vector_cast<float>(velocity);
    const auto age = static_cast<float>(time - found_at);
    float rate_squared = 0;
    for (Index k = 0; k < count; ++k) {
      const Clump other = clump[k];
      Vector3f apart = other.centre + age * other.velocity - place;
      if (!box.is_open()) apart = vector_cast<float>(box.nearest(vector_cast<double>(apart)));
      const Vector3f relative = other.velocity - motion;
      rate_squared = maximum(
          rate_squared,
          quotient(dot(relative, relative), dot(apart, apart) + other.size_squared + softening * softening));
    }
    return 1 / rate_squared;
  }
};

/// For each node. `Clumps::count` must start as zero.
struct FindClumps {
  TreeArrays tree;
  ParticleArrays particles;
  Clumps* clumps;

  STARLING_DEVICE void operator()(Index node) const {
    if (!is_heavy(node)) return;
    const Range children = tree.node[node].children.range();
    for (Index child = children.first; child < children.end(); ++child) {
      if (is_heavy(child)) return;
    }
    // An even sample is enough.
    constexpr Index samples = 16;
    const Range inside = tree.particles[node];
    const Vector3d centre = tree.node[node].centre();
    Vector3d velocities{};
    double squares = 0;
    for (Index k = 0; k < samples; ++k) {
      const Index i =
          inside.first + static_cast<Index>((2 * k + 1) * std::uint64_t{inside.count} / (2 * samples));
      const Vector3d offset = particles.position[i] - centre;
      velocities += particles.velocity[i];
      squares += dot(offset, offset);
    }
    clumps->clump[simt::atomic_add(&clumps->count, 1)] = {tree.node[node].seen_from(tree.node[0]),
                                                          static_cast<float>(squares / samples),
                                                          vector_cast<float>(1.0 / samples * velocities)};
  }

 private:
  [[nodiscard]] STARLING_DEVICE bool is_heavy(Index node) const {
    return tree.mass[node] > Clumps::least_share * tree.mass[0] && !tree.node[node].is_leaf();
  }
};

}  // namespace starling::sim::detail
