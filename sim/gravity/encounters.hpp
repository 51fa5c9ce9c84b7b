// Limits the step by encounters with single bodies. A softened particle of an ordinary mass stands for smooth
// matter, and its meetings with its like are noise. All others are bodies, and for a pair that has one
//
//   1 / dt² = v² / (passing s)² + G (m + m') / (falling² s³),   s² = r² + softening²
//
// which are the pair's flyby and free-fall times (Pelupessy, Janes & Portegies Zwart 2012, New Astron. 17,
// 711). As there, the rate is taken half a step ahead. The same step would then be chosen backwards, so
// orbits do not drift.
//
// Two bodies may orbit each other many times, and get fine shares. A body's meetings with smooth matter are
// many and their errors cancel, so those get coarse ones, and twice the softening.
#pragma once

#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/particles/types.hpp"
#include "sim/tree/coasting.hpp"
#include "sim/tree/demand.hpp"
#include "sim/tree/search.hpp"

namespace starling::sim::detail {

/// The share of r / v that a step may take. The impulse of a flyby is then right to 0.2% by default.
inline float passing_share(const TimeSettings& time) {
  return static_cast<float>(std::sqrt(time.accuracy / 2));
}

/// The share of the free-fall time to a body that a step may take.
inline double falling_share(const TimeSettings& time) { return 0.4 * time.accuracy; }

class EncounterRule {
 public:
  EncounterRule() = default;
  EncounterRule(const Settings& settings, double body_mass)
      : g_(static_cast<float>(settings.gravity.constant)),
        fine_(Weights::of(passing_share(settings.time), falling_share(settings.time), 1)),
        coarse_(Weights::of(2 * passing_share(settings.time), 2 * passing_share(settings.time), 2)),
        body_mass_(static_cast<float>(body_mass)),
        adapts_(settings.gravity.adaptive) {
    for (std::size_t type = 0; type < particle_types; ++type)
      softening_[type] = static_cast<float>(settings.gravity.softening[type]);
  }

  /// Gas counts as a body only if nothing softens it.
  [[nodiscard]] STARLING_INLINE bool is_body(ParticleType type, float mass) const {
    if (type == ParticleType::gas) return !adapts_ && softening_of(type) == 0;
    return type != removed_type && (mass >= body_mass_ || softening_of(type) == 0);
  }

  [[nodiscard]] STARLING_INLINE float softening_of(ParticleType type) const {
    return softening_[static_cast<int>(type)];
  }

  /// 1 / dt
  [[nodiscard]] STARLING_INLINE float rate(float r, float v2, float softening, float mass,
                                           bool are_bodies) const {
    const Weights weights = are_bodies ? fine_ : coarse_;
    const float inverse_s = inverse_sqrt(r * r + weights.softening * softening * softening);
    return std::sqrt(weights.passing * v2 + weights.falling * g_ * mass * inverse_s) * inverse_s;
  }

  [[nodiscard]] STARLING_INLINE float rate_ahead(const Vector3f& apart, const Vector3f& velocity,
                                                 float softening, float mass, bool are_bodies) const {
    const Weights weights = are_bodies ? fine_ : coarse_;
    const float s2 = dot(apart, apart) + weights.softening * softening * softening;
    const float inverse_s = inverse_sqrt(s2);
    const float potential = g_ * mass * inverse_s;
    const float motion = weights.passing * dot(velocity, velocity);
    const float fall = weights.falling * potential;
    // With f = 1 / dt², half a step adds (df/dt) / 4f to the rate. The speed changes as on a Kepler orbit.
    const float shrinking = -dot(apart, velocity) * inverse_s * inverse_s;
    const float growth =
        0.5F * shrinking * (motion + weights.passing * potential + 1.5F * fall) / (motion + fall);
    return std::sqrt(motion + fall) * inverse_s + growth;
  }

 private:
  /// The squares of the factors in the formula.
  struct Weights {
    float passing;
    float falling;
    float softening;

    static Weights of(double passing, double falling, double softening) {
      return {static_cast<float>(1 / (passing * passing)), static_cast<float>(1 / (falling * falling)),
              static_cast<float>(softening * softening)};
    }
  };

  float g_ = 0;  ///< G
  Weights fine_{};
  Weights coarse_{};
  float body_mass_ = 0;
  bool adapts_ = false;
  float softening_[particle_types + 1] = {};
};

/// Of some particles that have mass.
struct alignas(16) BodyBounds {
  Box<float> velocity = Box<float>::empty();
  float heaviest = 0;
  float heaviest_body = 0;

  STARLING_INLINE BodyBounds operator+(const BodyBounds& other) const {
    return {Enclose{}(velocity, other.velocity), maximum(heaviest, other.heaviest),
            maximum(heaviest_body, other.heaviest_body)};
  }
};

/// An upsweep that fills `bounds`, and then a search from each active leaf.
struct Encounters {
  TreeArrays tree;
  ParticleArrays particles;
  PeriodicBox box;
  EncounterRule rule;
  BodyBounds* bounds;

  [[nodiscard]] Columns results() const { return Columns(bounds); }

  /// `strictness[0]` tells whether any target is a body.
  [[nodiscard]] STARLING_INLINE Demand demand_of(Index node) const {
    Demand demand = Demand::of_leaf(tree, node, 0);
    const Range range = tree.particles[node];
    for (Index i = range.first; demand.leaf_radius > 0 && i < range.end(); ++i) {
      if (particles.is_active(i) && is_body(i)) demand.strictness[0] = 1;
    }
    return demand;
  }

  [[nodiscard]] STARLING_INLINE bool may_enter(const Demand& demand, Gaps gaps, Index source) const {
    if (bounds[source].heaviest_body > 0) return !is_far(source, gaps.to_box);
    return demand.strictness[0] > 0 && gaps.to_box <= tree.node[source].radius;
  }

  [[nodiscard]] Cargo cargo(bool is_sparse) const {
    Cargo cargo = Cargo::of(tree, is_sparse);
    cargo.of_nodes.add(tree.box, tree.mass, bounds);
    cargo.of_particles.add_fields({"position", "velocity", "mass", "type", "level"}, particles);
    return cargo;
  }

  template <class Team>
  STARLING_INLINE void visit_leaf(const Team& team, Index node, Range range) const {
    const BodyBounds sum = bounds_over<leaf_size>(team, range, [&](Index i) STARLING_INLINE_LAMBDA {
      return particles.mass[i] > 0 ? bounds_of(i) : BodyBounds{};
    });
    if (team.leads()) bounds[node] = sum;
  }

  template <class Team>
  STARLING_INLINE void visit_parent(const Team& team, Index node, Range children) const {
    const BodyBounds sum = bounds_over<most_children>(
        team, children, [&](Index child) STARLING_INLINE_LAMBDA { return bounds[child]; });
    if (team.leads()) bounds[node] = sum;
  }

  template <class Team>
  STARLING_INLINE void operator()(const Team& team, Index leaf) const {
    const Range range = tree.particles[leaf];
    Targets own;
    team.share(range, [&](Index i) STARLING_INLINE_LAMBDA {
      if (!particles.is_active(i) || particles.is_removed(i)) return;
      own = own + Targets{bounds_of(i), Box<float>::around(tree.body[i].offset),
                          rule.softening_of(particles.type[i]), is_body(i) ? 1U : 0U};
    });
    own = team.combine(own, primitives::Sum{});
    if (own.softening == infinity) return;
    const Surroundings around(tree, box, leaf, own.box);

    // The leaf's own pairs come first, since they are likely to rule out most of the tree.
    float longest = meet(team, range, own.has_body != 0 || bounds[leaf].heaviest_body > 0 ? range : Range{});
    FarRates far;
    team.walk(
        tree,
        [&](Index node) STARLING_INLINE_LAMBDA {
          const BodyBounds other = bounds[node];
          const float mass = own.has_body != 0 ? tree.mass[node] : other.heaviest_body;
          // Sinks may have emptied the node since its mass was found.
          if (mass == 0 || other.heaviest == 0 || node == leaf) return false;
          const float gap = around.gap_to(tree, node);
          const float v2 = own.bounds.velocity.span_squared(other.velocity);
          const bool is_smooth = other.heaviest_body == 0;
          const float rate =
              rule.rate(gap, v2, own.softening, mass + own.bounds.heaviest, own.has_body != 0 && !is_smooth);
          if (rate * longest <= 1) return false;
          if (!(is_smooth ? tree.node[node].radius < gap + 2 * own.softening : is_far(node, gap)))
            return true;
          far = far +
                FarRates{rate, is_smooth ? 0 : rule.rate(gap, v2, own.softening, other.heaviest_body, false)};
          return false;
        },
        [&](Index node) STARLING_INLINE_LAMBDA {
          longest = meet(team, range, tree.particles[node]);
          return true;
        });

    far = team.combine(far, primitives::Sum{});
    team.share(range, [&](Index i) STARLING_INLINE_LAMBDA {
      if (particles.is_active(i))
        tighten(particles.step_bound[i], StepRule::encounter,
                1 / (is_body(i) ? far.of_bodies : far.of_others));
    });
  }

 private:
  struct Targets {
    BodyBounds bounds;
    Box<float> box = Box<float>::empty();
    float softening = infinity;  ///< The least.
    Index has_body = 0;

    STARLING_INLINE Targets operator+(const Targets& other) const {
      return {bounds + other.bounds, Enclose{}(box, other.box), minimum(softening, other.softening),
              has_body | other.has_body};
    }
  };

  struct FarRates {
    float of_bodies = 0;
    float of_others = 0;

    STARLING_INLINE FarRates operator+(const FarRates& other) const {
      return {maximum(of_bodies, other.of_bodies), maximum(of_others, other.of_others)};
    }
  };

  [[nodiscard]] STARLING_INLINE bool is_body(Index i) const {
    return rule.is_body(particles.type[i], particles.mass[i]);
  }

  [[nodiscard]] STARLING_INLINE BodyBounds bounds_of(Index i) const {
    return {Box<float>::around(vector_cast<float>(particles.velocity[i])), particles.mass[i],
            is_body(i) ? particles.mass[i] : 0};
  }

  /// A distant crowd, with no dominant member, counts as one body. That saves work, and its whole mass sets
  /// the time of free fall.
  [[nodiscard]] STARLING_INLINE bool is_far(Index node, float gap) const {
    constexpr Index crowd = 128;
    return tree.count_in(node) > crowd && 16 * bounds[node].heaviest < tree.mass[node] &&
           gap > 2 * tree.node[node].radius;
  }

  /// Tightens the active targets' bounds by each pair, and returns the longest step that is left.
  template <class Team>
  [[nodiscard]] STARLING_INLINE float meet(const Team& team, Range targets, Range sources) const {
    float longest = 0;
    team.share(targets, [&](Index i) STARLING_INLINE_LAMBDA {
      if (!particles.is_active(i)) return;
      const Vector3d position = particles.position[i];
      const Vector3d velocity = particles.velocity[i];
      const float softening = rule.softening_of(particles.type[i]);
      const bool is_own_body = is_body(i);
      float rate = 0;
      for (Index j = sources.first; j < sources.end(); ++j) {
        if (j == i || particles.mass[j] == 0 || !(is_own_body || is_body(j))) continue;
        rate =
            maximum(rate, rule.rate_ahead(vector_cast<float>(box.nearest(
                                              position_now(particles, tree.lagging_clock(), j) - position)),
                                          vector_cast<float>(particles.velocity[j] - velocity),
                                          maximum(softening, rule.softening_of(particles.type[j])),
                                          particles.mass[i] + particles.mass[j], is_own_body && is_body(j)));
      }
      longest = maximum(longest, tighten(particles.step_bound[i], StepRule::encounter, 1 / rate));
    });
    return team.combine(longest, primitives::Max{});
  }
};

}  // namespace starling::sim::detail
