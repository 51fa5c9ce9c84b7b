// Particles as a back end holds them: one array for each field, in internal units and in the order of the
// keys. Each array has a row in field_table.hpp.
#pragma once

#include <cstdint>

#include "primitives/core/atomic.hpp"
#include "primitives/core/count.hpp"
#include "sim/execution/gate.hpp"
#include "sim/math/short_pair.hpp"
#include "sim/math/symmetric_matrix.hpp"
#include "sim/particles/features.hpp"
#include "sim/particles/particles.hpp"
#include "sim/particles/step_bound.hpp"

namespace starling::sim::detail {

/// Acceleration and potential with G = 1.
template <class Real>
struct GravityField {
  Vector<Real> acceleration;
  Real potential;

  STARLING_INLINE GravityField& operator+=(const GravityField& other) {
    acceleration += other.acceleration;
    potential += other.potential;
    return *this;
  }
};

/// Aligned, so that it is one load or store.
struct alignas(16) StoredGravity : GravityField<float> {};

/// What the matrix scheme knows of a gas particle's surroundings. Only the first needs all its digits.
struct alignas(16) GasGradients {
  Vector3f correction_diagonal;  ///< Of the matrix that corrects the kernel's gradient.
  ShortPair words[5];            ///< The rest of that matrix, and then the rate of strain.

  STARLING_INLINE static GasGradients of(const SymmetricMatrix<float>& correction,
                                         const SymmetricMatrix<float>& strain) {
    return {correction.diagonal,
            {{correction.off.x, correction.off.y},
             {correction.off.z, strain.diagonal.x},
             {strain.diagonal.y, strain.diagonal.z},
             {strain.off.x, strain.off.y},
             {strain.off.z, 0}}};
  }
  [[nodiscard]] STARLING_INLINE SymmetricMatrix<float> correction() const {
    return {correction_diagonal, {words[0].first(), words[0].second(), words[1].first()}};
  }
  [[nodiscard]] STARLING_INLINE SymmetricMatrix<float> strain() const {
    return {{words[1].second(), words[2].first(), words[2].second()},
            {words[3].first(), words[3].second(), words[4].first()}};
  }
};

/// Of a star whose supernovae are due.
struct Blast {
  float radius;  ///< Zero until it is found.
  float weight;  ///< The sum of the gas's kernel weights. Above zero only in the substep of the explosion.
};

/// What a particle's uncorrected density gives; see sim/sph/interfaces.hpp. In SI units.
struct alignas(16) InterfaceState {
  float trust;  ///< From 1 deep inside a material to 0 at its edge.
  float pressure;
  float temperature;
  float unused;
};

/// The type of a particle that has been removed, until the next sort drops it.
inline constexpr ParticleType removed_type{particle_types};

/// How many particles there are. It lives in back-end memory, so that a step can change it.
struct Population {
  /// The first slots of each array. The rest is spare: spawned particles go there, and so do copies of
  /// other ranks' particles.
  Index owned;
  std::uint64_t numbered;   ///< How many origins have been given out, to the input and to children.
  Index children_wanted;    ///< At least as many as will be spawned before the next sort.
  std::uint64_t id_offset;  ///< Added to the origin, it gives the ID of any particle that has no stored one.
  std::uint64_t elsewhere = 0;  ///< Owned by other ranks.

  [[nodiscard]] STARLING_INLINE std::uint64_t everywhere() const { return owned + elsewhere; }
};

/// An array is null in a run that does not use its field.
struct ParticleArrays {
  FeatureSet features;
  Index capacity;
  Index most_owned;  ///< The rest of the capacity is for imports, which take no part in a sort.
  Population* population;
  Gate* gate;

  Vector3d* position;
  Vector3d* velocity;
  float* mass;
  ParticleType* type;
  Level* level;
  Index* origin;             ///< The place in the input. Spawned particles count on from its end.
  float* last_acceleration;  ///< |gravity| of the last step, for the MAC. Infinite if unknown.
  std::uint16_t* component;  ///< Which of the scene's components it comes from, counted from 0.
  std::uint64_t* id;
  double* exact_mass;  ///< Not rounded to single precision, so that mass that changes hands is conserved.
  bool* wants_child;
  StoredGravity* gravity;
  StoredGravity* external;  ///< This includes G.

  // Gas in mid-step is still others' neighbour, so it keeps all that it takes to predict its state.
  double* internal_energy;  ///< Below zero if the last kick overshot.
  float* smoothing_length;  ///< Zero until first found.
  float* density;
  float* pressure;
  float* sound_speed;
  Vector3f* gas_acceleration;  ///< From pressure, viscosity and all gravity.
  float* heating;              ///< du/dt
  float* h_growth;             ///< d ln h / dt
  float* divergence;           ///< Of the velocity.
  float* viscosity_alpha;
  float* balsara;           ///< The shear limiter: near 1 in compression, near 0 in shear.
  float* grad_h_pressure;   ///< mu in sim/sph/force_pass.hpp.
  float* grad_h_softening;  ///< zeta in the same.
  float* gas_step;     ///< The Courant step; once a step has begun, half of what its neighbours may take.
  Level* first_level;  ///< The level on which the step began. Waking shortens the step.
  bool* lacks_neighbours;
  std::uint32_t* neighbour_limit;  ///< See sim/time/neighbour_limits.hpp.

  StepBound* step_bound;       ///< On the step that an active particle begins next.
  float* sink_radius;          ///< Zero for `sinks.radius`.
  std::uint64_t* long_origin;  ///< `origin` has only its low word. Such a run stores its IDs.
  GasGradients* gradients;

  float* temperature;
  float* metallicity;  ///< The share of the mass that is neither hydrogen nor helium.
  float* star_formation_rate;
  double* formation_time;  ///< Zero for a star that the input did not date.
  float* supernova_delay;  ///< The physical time that is left. Zero if none is to come.
  Blast* blast;

  std::uint16_t* material;  ///< Its ID, as SWIFT numbers them.
  InterfaceState* interface_state;
  float* kinematic_viscosity;

  [[nodiscard]] STARLING_INLINE simt::Count<Index> owned() const { return {&population->owned, most_owned}; }

  [[nodiscard]] STARLING_INLINE bool is_active(Index particle) const {
    return level[particle] >= gate->first_active_level;
  }
  [[nodiscard]] STARLING_INLINE bool is_gas(Index particle) const {
    return features.has(Feature::gas) && type[particle] == ParticleType::gas;
  }
  /// Only gas is woken, so the steps of the rest end on the level on which they began.
  [[nodiscard]] STARLING_INLINE Level first_level_of(Index particle) const {
    return is_gas(particle) ? first_level[particle] : level[particle];
  }
  [[nodiscard]] STARLING_INLINE bool is_active_star(Index particle) const {
    return is_active(particle) && type[particle] == ParticleType::star;
  }
  [[nodiscard]] STARLING_INLINE bool is_removed(Index particle) const {
    return features.has(Feature::changing) && type[particle] == removed_type;
  }
  [[nodiscard]] STARLING_INLINE std::uint64_t id_of(Index particle) const {
    return id != nullptr ? id[particle] : origin[particle] + population->id_offset;
  }

  // The rest need `Feature::changing`, and belong after the closing kick. To change a type, assign to it.

  STARLING_INLINE void set_mass(Index particle, double new_mass) const {
    exact_mass[particle] = new_mass;
    mass[particle] = static_cast<float>(new_mass);
  }

  /// From now on it pulls on nothing, and level 0 is not active again before the next sort.
  STARLING_INLINE void remove(Index particle) const {
    type[particle] = removed_type;
    level[particle] = 0;
    set_mass(particle, 0);
  }

  /// The next substep spawns it; see sim/step/spawning.hpp.
  STARLING_INLINE void ask_for_child(Index particle) const {
    wants_child[particle] = true;
    simt::atomic_add(&population->children_wanted, 1);
  }
};

}  // namespace starling::sim::detail
