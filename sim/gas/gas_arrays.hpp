// What the gas passes read and write.
//
// A pass is a formula and no loop; the engines find its pairs. For each active gas particle in a leaf an
// engine calls
//
//   Target<float> begin(particle, leaf)      with its `offset` from the leaf's centre and its `reach_squared`
//   Source source(particle, GasPlace)        for each gas particle that may be in reach
//   add(shape, Sum<Real>&, Target<Real>, Source)    which must add nothing for a source out of reach
//   bool finish(particle, Target<float>&, Sum<float>, Search&)   false to sum again with the changed target
//
// If `is_mutual`, a source's own reach counts too, and sources are woken. Target and Sum hold nothing but
// `Real`s.
#pragma once

#include "primitives/core/atomic.hpp"
#include "sim/execution/timeline.hpp"
#include "sim/gas/equation_of_state.hpp"
#include "sim/gas/smoothing_kernel.hpp"
#include "sim/gravity/external.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

// A particle as its neighbours see it, at the time of the positions.

struct alignas(16) GasPlace {
  Vector3f offset;      ///< From its leaf's centre.
  float reach_squared;  ///< h². Zero if that is not yet known, and negative if it is not gas.
};

struct alignas(16) GasMotion {
  Vector3f velocity;
  float mass;
};

/// Two numbers that need few digits, in one word, so that a source is three loads and not four.
class ShockState {
 public:
  ShockState() = default;
  STARLING_INLINE ShockState(float viscosity, float contraction)
      : bits_((bits_of(viscosity) + half_unit) >> 16U | ((bits_of(contraction) + half_unit) & high_half)) {}

  [[nodiscard]] STARLING_INLINE float viscosity() const { return float_of(bits_ << 16U); }
  /// How fast all lengths shrink, if the flow is taken to be even.
  [[nodiscard]] STARLING_INLINE float contraction() const { return float_of(bits_ & high_half); }

 private:
  static constexpr std::uint32_t high_half = 0xffff0000U;
  static constexpr std::uint32_t half_unit = 0x8000U;
  std::uint32_t bits_;
};

struct alignas(16) GasPressure {
  float sound_speed;
  float volume;   ///< 1 / rho
  float tension;  ///< It comes off each neighbour's mass times P / rho².
  ShockState shock;
};

/// The longest step that each particle's neighbours allow it (Saitoh & Makino 2009, ApJ 697, L99), so that no
/// shock can run into particles that are asleep. Positive floats order like their bits.
struct NeighbourLimits {
  static constexpr float largest_ratio = 2;
  std::uint32_t* bits;  ///< Null with shared steps.

  STARLING_INLINE void clear(Index particle) const {
    if (bits != nullptr) bits[particle] = bits_of(infinity);
  }

  STARLING_INLINE void impose(Index particle, float neighbours_step) const {
    if (bits == nullptr) return;
    const std::uint32_t limit = bits_of(largest_ratio * neighbours_step);
    if (limit < simt::load_relaxed(&bits[particle])) simt::atomic_min(&bits[particle], limit);
  }

  [[nodiscard]] STARLING_INLINE float of(Index particle) const {
    return bits != nullptr ? float_of(bits[particle]) : infinity;
  }
};

struct GasArrays {
  ParticleArrays particles;
  TreeArrays tree;
  const Timeline* timeline;
  const ExternalField<float>* external;  ///< Null if there is no such field.
  GasPlace* place;
  GasMotion* motion;
  GasPressure* pressure;
  float* reach_squared;  ///< Per node: the largest inside.
  NeighbourLimits limits;

  PeriodicBox box;
  KernelConstants kernel;
  Thermodynamics thermodynamics;
  float inverse_stiffness;
  float spared_contraction;  ///< Per unit of convergence: a third, or zero with the switch off.
  float constant;            ///< G
  bool adapts_softening;
  float inverse_least_support;  ///< Of the gas's softening.

  [[nodiscard]] STARLING_INLINE bool is_target(Index particle) const {
    return particles.is_active(particle) && particles.is_gas(particle);
  }

  /// From the start of the particle's step to the time of the positions.
  [[nodiscard]] STARLING_INLINE float elapsed(Index particle) const {
    return static_cast<float>(timeline->since_start_of(particles.gas.step[particle].first_level));
  }

  /// From the middle of the step, where the kicked velocity and energy belong.
  [[nodiscard]] STARLING_INLINE float lead(Index particle) const {
    const Level first = particles.gas.step[particle].first_level;
    return static_cast<float>(timeline->since_start_of(first) -
                              timeline->shortened_step(first, particles.level[particle]) / 2);
  }

  [[nodiscard]] STARLING_INLINE float sound_speed(Index particle, float density) const {
    const float energy = static_cast<float>(particles.gas.energy[particle]) +
                         lead(particle) * particles.gas.rates[particle].heating;
    return thermodynamics.sound_speed(energy, density, particles.position[particle]);
  }

  /// P / rho²
  template <class Real>
  [[nodiscard]] STARLING_INLINE Real pressure_term(Real speed, Real volume) const {
    return speed * speed * volume * inverse_stiffness;
  }

  STARLING_INLINE void store_pressure(Index particle, float speed, float density, const GasTension& tension,
                                      const GasFlow& flow) const {
    const float volume = 1 / density;
    pressure[particle] = {
        speed,
        volume,
        tension.of_pressure * pressure_term(speed, volume) + tension.of_softening,
        {flow.alpha * flow.shock_share, spared_contraction * maximum(-flow.divergence, 0.0F)}};
  }
};

}  // namespace starling::sim::detail
