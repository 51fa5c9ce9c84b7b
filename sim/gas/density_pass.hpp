// Finds each gas particle's smoothing length, density, pressure and viscosity.
//
// h is set by the number of neighbours and not by their mass, so that unequal masses work; the grad-h term
// that goes with that is from Hopkins (2013, MNRAS 428, 2840). Particles at one point count as one neighbour,
// or they would shrink h and the time step to nothing.
#pragma once

#include <cmath>

#include "sim/gas/adaptive_softening.hpp"
#include "sim/gas/gas_arrays.hpp"
#include "sim/gas/viscosity_switch.hpp"

namespace starling::sim::detail {

struct DensityPass {
  static constexpr bool is_mutual = false;
  GasArrays gas;
  float wanted_weight;
  float longest_guess;  ///< A longer one could meet any number of periodic images.
  ViscositySwitch viscosity;

  template <class Real>
  struct Target {
    Vector<Real> offset;
    Real reach_squared;
    Real inverse_h;
    Vector<Real> velocity;
  };

  struct Source {
    GasPlace place;
    GasMotion motion;
  };

  template <class Real>
  struct Sum {
    Real weight;      ///< sum w, without the particle's own
    Real mass;        ///< sum m w
    Real mass_slope;  ///< sum m q dw/dq
    Real softening;   ///< sum m potential_growth
    GradientSums<Real> gradient;
  };

  /// The answer lies between these.
  struct Search {
    float low = 0;
    float high = infinity;
  };

  [[nodiscard]] STARLING_INLINE Target<float> begin(Index particle, Index leaf) const {
    const GasPlace place = gas.place[particle];
    const float h = within_limits(place.reach_squared > 0 ? std::sqrt(place.reach_squared) : guess(leaf));
    return {place.offset, h * h, 1 / h, gas.motion[particle].velocity};
  }

  [[nodiscard]] STARLING_INLINE Source source(Index particle, const GasPlace& place) const {
    return {place, gas.motion[particle]};
  }

  template <class Shape, class Real>
  STARLING_INLINE void add(Shape shape, Sum<Real>& sum, const Target<Real>& target,
                           const Source& source) const {
    const Vector<Real> apart = target.inverse_h * (target.offset - splat<Real>(source.place.offset));
    const Real q2 = dot(apart, apart);
    const auto is_apart = q2 > 1e-30F;
    const Real inverse_q = select(is_apart, inverse_sqrt(q2), Real{});
    const Real q = q2 * inverse_q;
    const auto [w, slope] = shape.at(q);
    sum.weight += select(is_apart, w, Real{});
    sum.mass += source.motion.mass * w;
    sum.mass_slope += source.motion.mass * (q * slope);
    sum.gradient.add(slope * inverse_q, apart, target.velocity - splat<Real>(source.motion.velocity));
    if (gas.adapts_softening)
      sum.softening += select(is_apart, source.motion.mass * potential_growth(q), Real{});
  }

  STARLING_INLINE bool finish(Index particle, Target<float>& target, const Sum<float>& sum,
                              Search& search) const {
    const float h = std::sqrt(target.reach_squared);
    const float elapsed = gas.elapsed(particle);
    const float shortfall = std::log(wanted_weight / (1 + sum.weight));
    const float newton = shortfall / maximum(-sum.gradient.trace() / (1 + sum.weight), 0.1F);  // in log h
    // The sums give their own derivatives with h, so a last small step needs no new ones.
    const float tolerance = elapsed > 0 ? 5e-3F : 1e-4F;
    const bool is_solved = std::fabs(newton) < tolerance && std::fabs(shortfall) < 3 * tolerance;
    if (!is_solved) {
      (shortfall > 0 ? search.low : search.high) = h;
      const float next = within_limits(improved(h, newton, search));
      if (next > search.low && next < search.high) {
        target.reach_squared = next * next;
        target.inverse_h = 1 / next;
        return false;
      }
    }
    store(particle, h, is_solved ? newton : 0, sum, elapsed, is_solved);
    gas.particles.gas.step[particle].lacks_neighbours = shortfall > 0.1F;
    return true;
  }

 private:
  /// At this length h^-4 still fits in a float.
  static constexpr float smallest_h = 1e-7F;

  /// With too few particles in open space h would grow for ever, so it stops once all of them are well
  /// inside.
  [[nodiscard]] STARLING_INLINE float within_limits(float h) const {
    const float largest = gas.box.is_open() ? maximum(8 * gas.tree.node[0].radius, 1.0F) : infinity;
    return maximum(smallest_h, minimum(h, largest));
  }

  /// Errs low: too short a guess costs a few cheap rounds, too long a one may sum over a whole cluster.
  [[nodiscard]] STARLING_INLINE float guess(Index leaf) const {
    const auto particles = static_cast<float>(gas.tree.particles[leaf].count);
    return minimum(gas.tree.node[leaf].radius * std::cbrt(wanted_weight / particles), longest_guess);
  }

  /// Newton's step, or bisection where that would leave the bracket.
  STARLING_INLINE static float improved(float h, float newton, const Search& search) {
    constexpr float largest_growth = 2;
    const float next = h * minimum(std::exp(newton), largest_growth);
    if (next > search.low && next < search.high) return maximum(next, 0.1F * h);
    return search.low > 0 ? std::sqrt(search.low * search.high) : 0.1F * h;
  }

  STARLING_INLINE void store(Index particle, float summed_h, float last_step, const Sum<float>& sum,
                             float elapsed, bool is_solved) const {
    const GasFields& fields = gas.particles.gas;
    const float h = summed_h * std::exp(last_step);
    const float mass = sum.mass - gas.kernel.own_excess * gas.motion[particle].mass;
    const float density =
        gas.kernel.normalisation * mass * std::exp(-last_step * sum.mass_slope / mass) / (h * h * h);
    const float sound_speed = gas.sound_speed(particle, density);

    // An h that is held at a limit does not change with position.
    const float per_slope = is_solved && sum.gradient.trace() < 0 ? 1 / sum.gradient.trace() : 0;
    const bool softening_varies = gas.adapts_softening && h * gas.inverse_least_support > 1;
    const GasTension tension{
        (3 * mass + sum.mass_slope) * per_slope,
        softening_varies ? -0.5F * gas.constant * sum.softening * per_slope * h * h / gas.kernel.normalisation
                         : 0};
    const GasFlow flow = viscosity.updated(fields.flow[particle], elapsed, VelocityGradient::of(sum.gradient),
                                           summed_h, sound_speed);

    fields.smoothing_length[particle] = h;
    fields.density[particle] = density;
    fields.tension[particle] = tension;
    fields.flow[particle] = flow;
    if (!gas.thermodynamics.is_ideal())
      fields.energy[particle] = sound_speed * sound_speed * gas.thermodynamics.energy_per_speed_squared();
    gas.store_pressure(particle, sound_speed, density, tension, flow);
  }
};

}  // namespace starling::sim::detail
