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

/// An even sample of a clump's particles is enough. Those that other ranks own are zero.
struct ClumpSample {
  static constexpr Index size = 16;

  std::uint64_t first;  ///< Of its particles, which names it.
  Vector3f centre;
  Vector3d velocity[size];
  double distance_squared[size];

  void join(const ClumpSample& other) {
    for (Index k = 0; k < size; ++k) {
      velocity[k] += other.velocity[k];
      distance_squared[k] += other.distance_squared[k];
    }
  }

  [[nodiscard]] STARLING_INLINE Clumps::Clump mean() const {
    Vector3d velocities{};
    double squares = 0;
    for (Index k = 0; k < size; ++k) {
      velocities += velocity[k];
      squares += distance_squared[k];
    }
    return {centre, static_cast<float>(squares / size), vector_cast<float>(1.0 / size * velocities)};
  }
};

/// For each node. The count must start as zero.
struct SampleClumps {
  TreeArrays tree;
  ParticleArrays particles;
  ClumpSample* samples;
  Index* count;

  STARLING_DEVICE void operator()(Index node) const {
    if (!is_heavy(node) || !tree.is_here(node)) return;
    const Range children = tree.node[node].children.range();
    for (Index child = children.first; child < children.end(); ++child) {
      if (is_heavy(child)) return;
    }
    const Stretch inside = tree.stretch_of(node);
    const Stretch own = tree.elsewhere.own;
    const Vector3d centre = tree.node[node].centre();
    ClumpSample& sample = samples[simt::atomic_add(count, 1)];
    sample.first = inside.first;
    sample.centre = tree.node[node].seen_from(tree.node[0]);
    for (Index k = 0; k < ClumpSample::size; ++k) {
      const std::uint64_t place =
          inside.first + (2 * k + 1) * inside.size() / (2 * std::uint64_t{ClumpSample::size});
      const Vector3d offset = own.holds(place) ? particles.position[place - own.first] - centre : Vector3d{};
      sample.velocity[k] = own.holds(place) ? particles.velocity[place - own.first] : Vector3d{};
      sample.distance_squared[k] = dot(offset, offset);
    }
  }

 private:
  [[nodiscard]] STARLING_DEVICE bool is_heavy(Index node) const {
    return tree.mass[node] > Clumps::least_share * tree.mass[0] && !tree.node[node].is_leaf();
  }
};

}  // namespace starling::sim::detail
