// Particles at a time between two known states.
#pragma once

#include <cmath>

#include "render/particle_copy.hpp"

namespace starling::render {

inline constexpr Index no_partner = ~Index{0};

/// Moves each along the cubic that has both states' positions and velocities. An orbit that is too quick for
/// the interval would be thrown far off by that, so its bend is cut down to about the orbit's own size.
struct MoveBetween {
  sim::detail::ParticleView moved;  ///< The first state, and its units.
  sim::detail::ParticleView later;
  const Index* partners;
  double share;
  double duration;

  STARLING_INLINE void operator()(Index i) const {
    const Index j = partners[i];
    if (j == no_partner) return;
    const double length_ratio = later.units.length / moved.units.length;
    const double speed_ratio = later.units.velocity / moved.units.velocity;
    const sim::Vector3d first = moved.velocity[i];
    const sim::Vector3d last = speed_ratio * later.velocity[j];
    const sim::Vector3d expected = duration / 2 * (first + last);
    const sim::Vector3d way =
        expected +
        moved.box.nearest(moved.box.wrapped(length_ratio * later.position[j] - moved.position[i] - expected));
    sim::Vector3d bend{};
    if (duration != 0) {
      const sim::Vector3d early = duration * first - way;
      const sim::Vector3d late = duration * last - way;
      const double pull = sim::minimum(length(moved.pull_on(i)),
                                       length(later.pull_on(j)) * speed_ratio * speed_ratio / length_ratio);
      // On a circle this is 2 for a short arc, and the angle for a long one.
      const double turn = pull * duration * duration / sim::maximum(length(early), length(late));
      constexpr double widest_turn = 3.5;
      const double kept = turn > widest_turn && turn < sim::infinity ? widest_turn / turn : 1;
      bend = kept * share * (1 - share) * ((1 - share) * early - share * late);
    }
    moved.position[i] = moved.box.wrapped(moved.position[i] + share * way + bend);
    moved.velocity[i] = first + share * (last - first);
  }
};

template <class Number>
struct BlendBetween {
  Number* values;
  const Number* later_values;
  const sim::ParticleType* types;
  const sim::ParticleType* later_types;
  const Index* partners;
  Number share;
  Number unit_ratio;

  STARLING_INLINE void operator()(Index i) const {
    if (const Index j = partners[i]; j != no_partner && types[i] == later_types[j])
      values[i] += share * (unit_ratio * later_values[j] - values[i]);
  }
};

}  // namespace starling::render
