// Finds each gas particle's smoothing length, density, pressure, grad-h terms and viscosity:
//
//   rho_i = sum_j m_j W(r_ij, h_i),   with h_i such that   4/3 pi h_i³ sum_j W(r_ij, h_i) = gas.neighbours
//
// So h follows the number of neighbours and not their mass, and unequal masses work (Hopkins 2013, MNRAS 428,
// 2840). Newton's method solves for ln h. Particles at one point count as one neighbour, or they would shrink
// h and the time step to nothing.
#pragma once

#include <cmath>

#include "sim/sph/adaptive_softening.hpp"
#include "sim/sph/gas_arrays.hpp"
#include "sim/sph/matrix_scheme.hpp"
#include "sim/sph/viscosity_switch.hpp"

namespace starling::sim::detail {

struct DensityPass {
  static constexpr bool is_symmetric = false;
  static constexpr bool wakes_sources = false;
  GasArrays gas;
  float wanted_weight;  ///< The sum of w that gives the number of neighbours asked for.
  float longest_guess;  ///< A longer one could meet any number of periodic images.
  ViscositySwitch viscosity;

  template <class Real>
  struct Target {
    Vector<Real> offset;
    Real reach_squared;
    Real inverse_h;
    Vector<Real> velocity;
  };

  using Source = GasMotion;

  template <class Real>
  struct Sum {
    Real weight;      ///< sum w, without the particle's own
    Real mass;        ///< sum m w
    Real mass_slope;  ///< sum m q dw/dq
    Real softening;   ///< sum m potential_growth
    GradientSums<Real> gradient;
  };

  /// The smoothing length sought lies between these.
  struct Iteration {
    float low = 0;
    float high = infinity;
  };

  [[nodiscard]] STARLING_INLINE const NeighbourSearch& search() const { return gas.search; }
  [[nodiscard]] STARLING_INLINE GasKernel shape() const { return gas.kernel.kind; }
  [[nodiscard]] STARLING_INLINE bool is_target(Index particle) const { return gas.is_active_gas(particle); }
  [[nodiscard]] STARLING_INLINE SourcePlace place(Index particle, Index lagging) const {
    return gas.place_now(particle, lagging);
  }
  [[nodiscard]] STARLING_INLINE Source source(Index particle, Index lagging) const {
    return gas.motion_now(particle, lagging);
  }

  static void add_sources(Columns& /*cargo*/) {}

  [[nodiscard]] STARLING_INLINE Target<float> begin(Index particle, Index leaf) const {
    const SourcePlace place = gas.search.place[particle];
    const float h = within_limits(place.reach_squared > 0 ? std::sqrt(place.reach_squared) : guess(leaf));
    return {place.offset, h * h, 1 / h, gas.motion[particle].velocity};
  }

  template <class Shape, class Real>
  STARLING_INLINE void add(Shape kernel, Sum<Real>& sum, const Target<Real>& target, const SourcePlace& place,
                           const Source& source) const {
    const Vector<Real> apart = target.inverse_h * (target.offset - splat<Real>(place.offset));
    const Real q2 = dot(apart, apart);
    const auto is_apart = q2 > 1e-30F;
    const Real inverse_q = select(is_apart, inverse_sqrt(q2), Real{});
    const Real q = q2 * inverse_q;
    const auto [w, slope] = kernel.at(q);
    sum.weight += select(is_apart, w, Real{});
    sum.mass += source.mass * w;
    sum.mass_slope += source.mass * (q * slope);
    sum.gradient.add(slope * inverse_q, apart, target.velocity - splat<Real>(source.velocity));
    if (gas.adapts_softening) sum.softening += select(is_apart, source.mass * potential_growth(q), Real{});
  }

  STARLING_INLINE static Sum<float> merged(const Sum<float>& a, const Sum<float>& b) {
    return added_members(a, b);
  }

  STARLING_INLINE bool finish(Index particle, Target<float>& target, const Sum<float>& sum,
                              Iteration& bracket) const {
    const float h = std::sqrt(target.reach_squared);
    const float elapsed = gas.elapsed(particle);
    const float shortfall = std::log(wanted_weight / (1 + sum.weight));
    const float newton = shortfall / maximum(-sum.gradient.trace() / (1 + sum.weight), 0.1F);  // in log h
    // The sums include their derivatives with h, so the last, small correction needs no further pass.
    const float tolerance = elapsed > 0 ? 5e-3F : 1e-4F;
    const bool is_solved = std::fabs(newton) < tolerance && std::fabs(shortfall) < 3 * tolerance;
    if (!is_solved) {
      (shortfall > 0 ? bracket.low : bracket.high) = h;
      const float next = within_limits(improved(h, newton, bracket));
      if (next > bracket.low && next < bracket.high) {
        target.reach_squared = next * next;
        target.inverse_h = 1 / next;
        return false;
      }
    }
    store(particle, h, is_solved ? newton : 0, sum, elapsed, is_solved);
    gas.particles.lacks_neighbours[particle] = shortfall > 0.1F && h < gas.largest_h;
    return true;
  }

 private:
  /// At this length h^-4 still fits in a float.
  static constexpr float smallest_h = 1e-7F;

  /// With too few particles in open space h would grow for ever, so it stops once all of them are well
  /// inside.
  [[nodiscard]] STARLING_INLINE float within_limits(float h) const {
    const float largest =
        gas.search.box.is_open() ? maximum(8 * gas.search.tree.node[0].radius, 1.0F) : infinity;
    return maximum(smallest_h, minimum(h, minimum(largest, gas.largest_h)));
  }

  /// The first guess is on the short side. A short one costs a few cheap iterations, while a long one may sum
  /// over a whole cluster.
  [[nodiscard]] STARLING_INLINE float guess(Index leaf) const {
    // Particles at one point say nothing of the spacing, and each iteration sums over all of them.
    while (leaf != 0 && gas.search.tree.node[leaf].radius < smallest_h) leaf = gas.search.tree.parent[leaf];
    const auto particles = static_cast<float>(gas.search.tree.count_in(leaf));
    return minimum(gas.search.tree.node[leaf].radius * std::cbrt(wanted_weight / particles), longest_guess);
  }

  /// Newton's step, or bisection where that would leave the bracket.
  STARLING_INLINE static float improved(float h, float newton, const Iteration& bracket) {
    constexpr float largest_growth = 2;
    const float next = h * minimum(std::exp(newton), largest_growth);
    if (next > bracket.low && next < bracket.high) return maximum(next, 0.1F * h);
    return bracket.low > 0 ? std::sqrt(bracket.low * bracket.high) : 0.1F * h;
  }

  STARLING_INLINE void store(Index particle, float summed_h, float last_step, const Sum<float>& sum,
                             float elapsed, bool is_solved) const {
    const ParticleArrays& particles = gas.particles;
    const float h = summed_h * std::exp(last_step);
    const float mass = sum.mass - gas.kernel.own_excess * gas.motion[particle].mass;
    const float density =
        gas.kernel.normalisation * mass * std::exp(-last_step * sum.mass_slope / mass) / (h * h * h);
    // Materials find their state in a stage of their own. The switch makes do with the predicted one.
    const ThermalState state = particles.material != nullptr
                                   ? ThermalState{0, particles.sound_speed[particle]}
                                   : gas.predicted_state(particle, density, h);

    // The grad-h terms of force_pass.hpp. They vanish for an h that is held at a limit.
    const float per_slope = is_solved && sum.gradient.trace() < 0 ? 1 / sum.gradient.trace() : 0;
    const bool softening_varies = gas.adapts_softening && h * gas.inverse_least_support > 1;
    const float mu = (3 * mass + sum.mass_slope) * per_slope;
    const float zeta = softening_varies ? -0.5F * gas.present_constant() * sum.softening * per_slope * h * h /
                                              gas.kernel.normalisation
                                        : 0;
    VelocityGradient gradient = VelocityGradient::of(sum.gradient);
    gradient.divergence += 3 * gas.clock->now.rate * summed_h;  // the Hubble flow
    const SwitchState before{particles.divergence[particle], particles.viscosity_alpha[particle], 0};
    const SwitchState now = viscosity.updated(before, elapsed, gradient, summed_h, state.sound_speed);

    particles.smoothing_length[particle] = h;
    particles.density[particle] = density;
    particles.grad_h_pressure[particle] = mu;
    particles.grad_h_softening[particle] = zeta;
    particles.h_growth[particle] = gradient.growth / summed_h;
    particles.divergence[particle] = now.divergence;
    particles.viscosity_alpha[particle] = now.alpha;
    particles.balsara[particle] = now.balsara;
    if (particles.gradients != nullptr) {
      particles.gradients[particle] =
          GasGradients::of(gradient_correction(sum.gradient), 1 / summed_h * gradient.strain);
    }
    if (!gas.thermodynamics.evolves_energy()) {
      particles.internal_energy[particle] =
          state.sound_speed * state.sound_speed * gas.thermodynamics.energy_per_speed_squared();
    }
    gas.store(particle, state);
    gas.thermal[particle] = gas.thermal_of(state, density, mu, zeta, now.alpha * now.balsara, now.divergence);
  }
};

}  // namespace starling::sim::detail
