// Finds each gas particle's smoothing length, density and pressure.
//
// h is set by the number of neighbours and not by their mass, so that unequal masses work; the grad-h term
// that goes with that is from Hopkins (2013, MNRAS 428, 2840).
#pragma once

#include <cmath>

#include "sim/gas/gas_arrays.hpp"
#include "sim/gas/smoothing_kernel.hpp"

namespace starling::sim::detail {

struct DensityPass {
  static constexpr bool is_mutual = false;
  GasArrays gas;

  template <class Real>
  struct Target {
    Vector<Real> offset;
    Real h;
    Real inverse_h;
    Vector<Real> velocity;
  };

  struct alignas(16) Source {
    Vector3f offset;
    float mass;
    Vector3f velocity;

    [[nodiscard]] STARLING_INLINE static float reach() { return 0; }
  };

  template <class Real>
  struct Sum {
    Real weight;        ///< sum w
    Real weight_slope;  ///< sum q dw/dq
    Real mass;          ///< The same two, weighted by mass.
    Real mass_slope;
    Real divergence;
    Vector<Real> curl;
  };

  /// The answer lies between these.
  struct Search {
    float low = 0;
    float high = infinity;
  };

  [[nodiscard]] STARLING_INLINE Target<float> begin(Index particle, Index leaf) const {
    const float known = gas.particles.smoothing_length[particle];
    const float h = within_limits(known > 0 ? known : guess(leaf));
    return {gas.tree.body[particle].offset, h, 1 / h, gas.velocity[particle]};
  }

  [[nodiscard]] STARLING_INLINE Source source(Index particle, const Vector3f& offset) const {
    return {offset, gas.particles.mass[particle], gas.velocity[particle]};
  }

  template <class Real>
  STARLING_INLINE void add(Sum<Real>& sum, const Target<Real>& target, const Source& source) const {
    const Vector<Real> apart = target.offset - splat<Real>(source.offset);
    const Real r2 = dot(apart, apart);
    const Real inverse_r = select(r2 > 0, inverse_sqrt(r2), Real{});
    const Real q = r2 * inverse_r * target.inverse_h;
    const auto [w, slope] = smoothing_kernel(q);
    sum.weight += w;
    sum.weight_slope += q * slope;
    sum.mass += source.mass * w;
    sum.mass_slope += source.mass * (q * slope);

    const Vector<Real> gradient = source.mass * slope * inverse_r * apart;
    const Vector<Real> relative = splat<Real>(source.velocity) - target.velocity;
    sum.divergence += dot(relative, gradient);
    sum.curl += cross(relative, gradient);
  }

  STARLING_INLINE bool finish(Index particle, Target<float>& target, const Sum<float>& sum,
                              Search& search) const {
    const float shortfall = gas.neighbours / (neighbours_per_weight * sum.weight);
    const bool is_solved = std::fabs(shortfall - 1) < tolerance;
    if (!is_solved) {
      (shortfall > 1 ? search.low : search.high) = target.h;
      const float next = within_limits(improved(target.h, shortfall, -sum.weight_slope / sum.weight, search));
      if (next > search.low && next < search.high) {
        target.h = next;
        target.inverse_h = 1 / next;
        return false;
      }
    }
    store(particle, target, sum, is_solved);
    return true;
  }

 private:
  static constexpr float tolerance = 3e-4F;
  /// Particles at one point would shrink h for ever. At this length h^-4 still fits in a float.
  static constexpr float smallest_h = 1e-7F;

  /// With too few particles h would grow for ever, so it stops once all of them are well inside.
  [[nodiscard]] STARLING_INLINE float within_limits(float h) const {
    const float largest =
        gas.longest_reach < infinity ? gas.longest_reach : maximum(8 * gas.tree.node[0].radius, 1.0F);
    return maximum(smallest_h, minimum(h, largest));
  }

  /// Errs low: too short a guess costs a few cheap rounds, too long a one may sum over a whole cluster.
  [[nodiscard]] STARLING_INLINE float guess(Index leaf) const {
    const auto particles = static_cast<float>(gas.tree.particles[leaf].count);
    return 0.5F * gas.tree.node[leaf].radius * std::cbrt(gas.neighbours / particles);
  }

  /// Newton's step in log h, or bisection where that would leave the bracket.
  STARLING_INLINE static float improved(float h, float shortfall, float exponent, const Search& search) {
    constexpr float largest_growth = 2;
    const float newton = h * minimum(std::pow(shortfall, 1 / maximum(exponent, 0.1F)), largest_growth);
    if (newton > search.low && newton < search.high) return maximum(newton, 0.1F * h);
    return search.low > 0 ? std::sqrt(search.low * search.high) : 0.1F * h;
  }

  STARLING_INLINE void store(Index particle, const Target<float>& target, const Sum<float>& sum,
                             bool is_solved) const {
    const GasState state = gas.particles.gas[particle];
    const float energy = maximum(static_cast<float>(state.energy) + state.energy_lead, 0.0F);
    const float density =
        kernel_normalisation * target.inverse_h * target.inverse_h * target.inverse_h * sum.mass;
    const float sound_speed = std::sqrt(gas.gamma * (gas.gamma - 1) * energy);
    const float expansion = sum.divergence / sum.mass * target.inverse_h;
    const float rotation = length(1 / sum.mass * sum.curl) * target.inverse_h;
    // An h that is held at a limit does not change with position.
    const bool h_varies = is_solved && sum.weight_slope < 0;
    // Balsara (1995, J. Comput. Phys. 121, 357).
    const float all_motion = std::fabs(expansion) + rotation + 1e-4F * sound_speed * target.inverse_h;

    gas.particles.smoothing_length[particle] = target.h;
    gas.particles.density[particle] = density;
    gas.particles.expansion[particle] = expansion;
    gas.thermodynamics[particle] = {(gas.gamma - 1) * energy / density,
                                    h_varies ? (3 * sum.mass + sum.mass_slope) / sum.weight_slope : 0,
                                    sound_speed, all_motion > 0 ? std::fabs(expansion) / all_motion : 1};
  }
};

}  // namespace starling::sim::detail
