// Pressure, shock viscosity and conduction. Each pair's force is antisymmetric and its work appears as heat,
// so momentum, angular momentum and energy are conserved. With e the unit vector from j to i, w = v_ij · e,
// and W'_i = dW(r, h_i)/dr:
//
//   dv_i/dt = -sum_j m_j (f_ij P_i/rho_i² W'_i + f_ji P_j/rho_j² W'_j + Pi_ij) e
//   du_i/dt =  sum_j m_j (f_ij P_i/rho_i² W'_i + Pi_ij / 2) w + conduction
//
// These are eqs. 30 and 35 of Price (2012, J. Comput. Phys. 231, 759), with the grad-h factor for an h that
// follows the number density n (Hopkins 2013, MNRAS 428, 2840):
//
//   f_ij = 1 - mu_i / m_j,   mu_i = h³ (d rho_i / dh) / (d(n_i h³) / dh)
//
// Adaptive softening has a grad-h term too, zeta_i, which is subtracted from m_j f_ij P_i/rho_i² in the
// force.
//
// The viscosity is the signal-velocity form of Monaghan (1997, J. Comput. Phys. 136, 298), as in eqs. 13 and
// 14 of Springel (2005, MNRAS 364, 1105). With <> the mean over i and j:
//
//   Pi_ij = -<alpha> / 2  v_sig w' <W' / rho>,   v_sig = c_i + c_j - 3 w'
//
// Here w' = min(w + r contraction, 0) leaves out the part of the approach that is homologous collapse, which
// would heat falling gas long before its shock.
//
// Conduction (Price 2008, J. Comput. Phys. 227, 10040) acts only on pairs that are out of balance:
//
//   du_i/dt = alpha_u / 2  sum_j m_j v_u (u_i - u_j) <W' / rho>
//
// v_u is (c_i + c_j) |P_i - P_j| / (P_i + P_j), or |w| where gravity can hold up a difference in pressure.
// Gas that cools would radiate what a shock conducts to it, so there v_u falls to zero as the larger alpha of
// the pair reaches its maximum (after Borrow et al. 2022, MNRAS 511, 2367). It is zero too under the pressure
// floor, where c says nothing of u. Materials conduct nothing, since u jumps where they meet.
//
// A disc's own viscosity nu acts on pairs whether they approach or not (Español & Revenga 2003, Phys. Rev. E
// 67, 026705), and gives a shear viscosity of nu and a bulk one of 5/3 nu:
//
//   Pi_ij = -10 <nu> w / r <W' / rho>
#pragma once

#include "sim/sph/adaptive_softening.hpp"
#include "sim/sph/gas_arrays.hpp"
#include "sim/sph/material_set.hpp"
#include "sim/sph/matrix_scheme.hpp"
#include "sim/time/neighbour_limits.hpp"

namespace starling::sim::detail {

/// Each has a loop of its own, so that none pays for another.
enum class ForceKind : std::uint8_t { plain, matrix, materials, viscous };

template <ForceKind kind>
struct ForcePass {
  static constexpr bool has_matrices = kind == ForceKind::matrix;
  static constexpr bool has_materials = kind == ForceKind::materials;
  static constexpr bool is_viscous = kind == ForceKind::viscous;  ///< Then `contraction` holds nu.
  static constexpr bool is_symmetric = true;
  static constexpr bool wakes_sources = true;
  GasArrays gas;
  float conduction;  ///< alpha_u times u / c².
  bool conducts_by_speed;
  float courant;
  float conduction_limiter;  ///< 1 / the largest alpha, or zero for no limit.
  float inverse_spacing;     ///< The smoothing length over the mean distance between particles.
  MaterialSet materials;

  template <class Real>
  struct PlainTarget {
    Vector<Real> offset;
    Real reach_squared;
    Real inverse_h;
    Real gradient_scale;  ///< h^-4
    Vector<Real> velocity;
    Real inverse_mass;
    Real sound_speed;
    Real volume;
    Real viscosity;
    Real contraction;
    Real pressure_term;    ///< P / rho²
    Real pressure_grad_h;  ///< mu P / rho²
    Real zeta;
    Real conductivity;
  };
  template <class Real>
  struct MatrixTarget : PlainTarget<Real> {
    SymmetricMatrix<Real> correction;
    SymmetricMatrix<Real> strain;
  };
  template <class Real>
  using Target = std::conditional_t<has_matrices, MatrixTarget<Real>, PlainTarget<Real>>;

  struct PlainSource {
    GasMotion motion;
    std::conditional_t<has_materials, MaterialThermal, GasThermal> thermal;
  };
  struct MatrixSource : PlainSource {
    GasGradients gradients;
  };
  using Source = std::conditional_t<has_matrices, MatrixSource, PlainSource>;

  /// The first three lack the kernel's normalisation.
  template <class Real>
  struct Sum {
    Vector<Real> acceleration;
    Real heating;
    Real conducted;
    Real signal_speed;
    GravityField<Real> gravity;
  };

  struct Iteration {};

  [[nodiscard]] STARLING_INLINE const NeighbourSearch& search() const { return gas.search; }
  [[nodiscard]] STARLING_INLINE GasKernel shape() const { return gas.kernel.kind; }
  [[nodiscard]] STARLING_INLINE bool is_target(Index particle) const { return gas.is_active_gas(particle); }
  [[nodiscard]] STARLING_INLINE NeighbourLimits limits() const { return {gas.particles.neighbour_limit}; }
  [[nodiscard]] STARLING_INLINE float step_of(Index particle) const {
    return gas.particles.gas_step[particle];
  }

  [[nodiscard]] STARLING_INLINE Target<float> begin(Index particle, Index /*leaf*/) const {
    const SourcePlace place = gas.search.place[particle];
    const Source own = source(particle, no_node);
    const GasMotion& motion = own.motion;
    const GasThermal thermal = unpacked(own.thermal);
    const float inverse_h = inverse_sqrt(place.reach_squared);
    const float pressure_term = pressure_term_of(own.thermal);
    const PlainTarget<float> plain{place.offset,
                                   place.reach_squared,
                                   inverse_h,
                                   (inverse_h * inverse_h) * (inverse_h * inverse_h),
                                   motion.velocity,
                                   1 / motion.mass,
                                   thermal.sound_speed,
                                   thermal.volume,
                                   thermal.shock.viscosity(),
                                   thermal.shock.contraction(),
                                   pressure_term,
                                   gas.particles.grad_h_pressure[particle] * pressure_term,
                                   gas.particles.grad_h_softening[particle],
                                   conductivity_of(thermal.shock)};
    if constexpr (has_matrices) {
      return {plain, own.gradients.correction(), own.gradients.strain()};
    } else {
      return plain;
    }
  }

  [[nodiscard]] STARLING_INLINE SourcePlace place(Index particle, Index lagging) const {
    return gas.place_now(particle, lagging);
  }
  [[nodiscard]] STARLING_INLINE Source source(Index particle, Index lagging) const {
    const PlainSource plain{gas.motion_now(particle, lagging), thermal_now(particle, lagging)};
    if constexpr (has_matrices) {
      return {plain, gas.particles.gradients[particle]};
    } else {
      return plain;
    }
  }

  void add_sources(Columns& cargo) const {
    cargo.add(gas.thermal, gas.particles.gradients, gas.particles.kinematic_viscosity);
  }

  template <class Shape, class Real>
  STARLING_INLINE void add(Shape kernel, Sum<Real>& sum, const Target<Real>& target, const SourcePlace& place,
                           const Source& source) const {
    const auto [sound_speed, volume, grad_h, shock] = unpacked(source.thermal);
    const float mass = source.motion.mass;
    const float inverse_h = inverse_sqrt(place.reach_squared);
    const Vector<Real> apart = target.offset - splat<Real>(place.offset);
    const Real r2 = dot(apart, apart);
    const Real inverse_r = inverse_sqrt(r2 + 1e-36F);
    const Real r = r2 * inverse_r;
    const Real own_gradient = target.gradient_scale * kernel.at(r * target.inverse_h).slope;
    const Real other_gradient =
        mass * (inverse_h * inverse_h) * (inverse_h * inverse_h) * kernel.at(r * inverse_h).slope;

    const Real own_pressure = (mass * target.pressure_term - target.pressure_grad_h) * own_gradient;
    const Real other_pressure =
        (pressure_term_of(source.thermal) - grad_h * target.inverse_mass) * other_gradient;

    const Vector<Real> relative = target.velocity - splat<Real>(source.motion.velocity);
    const Real receding = dot(relative, apart) * inverse_r;
    Real explained = is_viscous ? Real{} : minimum(target.contraction, splat<Real>(shock.contraction()));
    if constexpr (has_matrices) {
      // A pair that is much closer than the rest is no sample of the smooth flow.
      const Real spacings = r * inverse_spacing * minimum(target.inverse_h, splat<Real>(inverse_h));
      const Real fade = minimum(maximum(2.0F * spacings - 1.0F, Real{}), splat<Real>(1));
      explained = -fade * smooth_recession(target.strain, source.gradients.strain(), inverse_r * apart) +
                  gas.clock->now.rate;
    }
    const Real approach = minimum(receding + r * explained, Real{});
    const Real signal_speed = target.sound_speed + sound_speed - 3.0F * approach;
    // 2 m_j <W' / rho>
    const Real coupling = mass * target.volume * own_gradient + volume * other_gradient;
    // m_j Pi / 2. The means of alpha and of W' / rho bring a half each, and Pi has one of its own.
    constexpr float four_halves = 1.0F / 16;
    Real viscous = -four_halves * (target.viscosity + shock.viscosity()) * signal_speed * approach * coupling;
    if constexpr (is_viscous)
      viscous -= 10.0F / 8 * (target.contraction + shock.contraction()) * receding * inverse_r * coupling;

    if constexpr (has_matrices) {
      const Vector<Real> own_push = own_pressure * inverse_r * (target.correction * apart);
      sum.acceleration -= own_push + other_pressure * inverse_r * (source.gradients.correction() * apart) +
                          (2.0F * viscous - target.zeta * own_gradient) * inverse_r * apart;
      sum.heating += dot(own_push, relative) + viscous * receding;
    } else {
      sum.acceleration -=
          (own_pressure - target.zeta * own_gradient + other_pressure + 2.0F * viscous) * inverse_r * apart;
      sum.heating += (own_pressure + viscous) * receding;
    }
    if constexpr (!has_materials) {
      Real speed = conduction_speed<Real>(target, source.thermal, receding);
      if (conduction_limiter > 0) speed *= minimum(target.conductivity, splat<Real>(conductivity_of(shock)));
      sum.conducted +=
          speed * (target.sound_speed * target.sound_speed - sound_speed * sound_speed) * coupling;
    }
    sum.signal_speed = maximum(sum.signal_speed, select(coupling < 0, signal_speed, Real{}));
    if (gas.adapts_softening) {
      add_adaptation(sum.gravity, -apart, r2, splat<Real>(mass), target.inverse_h, splat<Real>(inverse_h),
                     splat<Real>(gas.inverse_least_support));
    }
  }

  STARLING_INLINE static Sum<float> merged(const Sum<float>& a, const Sum<float>& b) {
    Sum<float> sum = added_members(a, b);
    sum.signal_speed = maximum(a.signal_speed, b.signal_speed);
    return sum;
  }

  STARLING_INLINE bool finish(Index particle, Target<float>& target, const Sum<float>& sum,
                              Iteration& /*iteration*/) const {
    const ParticleArrays& particles = gas.particles;
    StoredGravity field = particles.gravity[particle];
    if (gas.adapts_softening) {
      field += sum.gravity;
      particles.gravity[particle] = field;
    }
    Vector3f gravity = gas.present_constant() * field.acceleration;
    if (particles.external != nullptr) gravity += particles.external[particle].acceleration;

    const float cooling = gas.thermodynamics.cooling_rate(gravity, particles.position[particle]);
    const float energy = has_materials ? maximum(gas.predicted_energy(particle), 0.0F)
                                       : target.sound_speed * target.sound_speed *
                                             gas.thermodynamics.energy_per_speed_squared();
    const float heating =
        gas.kernel.normalisation * (sum.heating + 0.25F * conduction * sum.conducted) - cooling * energy;
    const Vector3f acceleration = gravity + gas.kernel.normalisation * sum.acceleration;
    particles.heating[particle] =
        gas.thermodynamics.evolves_energy()
            ? matched_to_kicks(particle, heating, energy, acceleration, gravity) / gas.clock->now.heat
            : 0;
    particles.gas_acceleration[particle] = acceleration;

    // The Courant condition (Springel 2005, eq. 16), with like limits on expansion, cooling and diffusion.
    const float h = gas.kernel.width / target.inverse_h;
    // A speed. Alone it gives dt = C h² / (10 nu); a viscous disc keeps nu in `contraction`.
    float diffusion = is_viscous ? 20 * target.contraction / h : 0;
    // nu grows with u, which a shock in cold gas may multiply within the step.
    if (is_viscous && gas.thermodynamics.evolves_energy() && energy > 0 && heating > 0)
      diffusion += std::sqrt(2 * courant * h * heating * (diffusion / energy));
    const float rate = maximum((maximum(sum.signal_speed, 2 * target.sound_speed) + diffusion) / h,
                               maximum(3 * std::fabs(particles.h_growth[particle]), 2 * cooling));
    particles.gas_step[particle] = 2 * courant / rate;
    return true;
  }

 private:
  [[nodiscard]] STARLING_INLINE auto thermal_now(Index particle, Index lagging) const {
    if constexpr (has_materials) {
      return materials.thermal_now(gas, particle, lagging);
    } else {
      GasThermal thermal = gas.thermal_now(particle, lagging);
      if constexpr (is_viscous)
        thermal.shock = {thermal.shock.viscosity(), gas.particles.kinematic_viscosity[particle],
                         thermal.shock.is_floored()};
      return thermal;
    }
  }

  STARLING_INLINE static GasThermal unpacked(const GasThermal& thermal) { return thermal; }
  STARLING_INLINE static GasThermal unpacked(const MaterialThermal& thermal) {
    return {thermal.speed_and_volume.first(), thermal.speed_and_volume.second(), thermal.grad_h,
            thermal.shock};
  }

  [[nodiscard]] STARLING_INLINE float pressure_term_of(const GasThermal& thermal) const {
    return gas.thermodynamics.pressure_term(thermal.sound_speed, thermal.volume);
  }
  STARLING_INLINE static float pressure_term_of(const MaterialThermal& thermal) {
    return thermal.pressure_term;
  }

  /// The heating above is the work of the gas's force at the predicted velocity, but a kick does its work at
  /// its own mean velocity. With b the acceleration without gravity, and a change of da in the step dt, the
  /// heat that makes up for that is
  ///
  ///   -b·da dt / 2 as a rate,   b·a dt² / 8 at the closing kick,   -b·a dt² / 8 at the opening kick.
  ///
  /// These vanish as dt², and with shared steps they make the gas conserve energy to round-off. They are held
  /// back only where they would take more heat than the particle has. This adds the second, and returns the
  /// rate.
  [[nodiscard]] STARLING_INLINE float matched_to_kicks(Index particle, float heating, float energy,
                                                       const Vector3f& acceleration,
                                                       const Vector3f& gravity) const {
    const float dt = gas.elapsed(particle);
    if (dt == 0) return heating;
    const Vector3f own = dt * (acceleration - gravity);
    const float owed = 0.5F * dot(own, acceleration - gas.particles.gas_acceleration[particle]);
    const float paid = minimum(owed, 0.5F * (energy / dt + maximum(heating, 0.0F)));
    const float closing = dt / 8 * dot(own, acceleration);
    gas.particles.internal_energy[particle] +=
        (closing > 0 ? maximum(closing - (owed - paid) * dt, 0.0F) : closing) / gas.clock->now.heat;
    return heating - paid;
  }

  [[nodiscard]] STARLING_INLINE float conductivity_of(ShockState shock) const {
    return shock.is_floored() ? 0 : short_of_one(conduction_limiter, shock.viscosity());
  }

  template <class Real>
  [[nodiscard]] STARLING_INLINE Real conduction_speed(const PlainTarget<Real>& target,
                                                      const GasThermal& other, Real receding) const {
    if (conducts_by_speed) return absolute(receding);
    const Real own = target.sound_speed * target.sound_speed * other.volume;
    const Real others = other.sound_speed * other.sound_speed * target.volume;
    return (target.sound_speed + other.sound_speed) * quotient(absolute(own - others), own + others + 1e-36F);
  }
};

}  // namespace starling::sim::detail
