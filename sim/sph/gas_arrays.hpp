// What the gas passes share: the particles, and each as its neighbours see it at the time of the positions.
#pragma once

#include <cmath>

#include "sim/neighbours/neighbour_pass.hpp"
#include "sim/neighbours/smoothing_kernel.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/sph/equation_of_state.hpp"
#include "sim/stages/stage.hpp"
#include "sim/time/clock.hpp"
#include "sim/tree/coasting.hpp"
#include "sim/tree/demand.hpp"

namespace starling::sim::detail {

struct alignas(16) GasMotion {
  Vector3f velocity;
  float mass;
};

/// In one word, so that a source is three loads and not four.
class ShockState {
 public:
  ShockState() = default;
  STARLING_INLINE ShockState(float viscosity, float contraction, bool is_floored)
      : pair_(viscosity, std::copysign(contraction, is_floored ? -1.0F : 1.0F)) {}

  /// alpha times Balsara's limiter.
  [[nodiscard]] STARLING_INLINE float viscosity() const { return pair_.first(); }
  /// -div v / 3 where the flow converges: how fast all lengths would shrink in a homologous collapse. In an
  /// expanding universe it also holds the Hubble flow, which the velocities lack.
  [[nodiscard]] STARLING_INLINE float contraction() const { return pair_.size_of_second(); }
  [[nodiscard]] STARLING_INLINE bool is_floored() const { return pair_.second_has_sign(); }

 private:
  ShortPair pair_;
};

struct alignas(16) GasThermal {
  float sound_speed;
  float volume;  ///< 1 / rho
  float grad_h;  ///< mu P / rho² + zeta; see force_pass.hpp.
  ShockState shock;
};

/// Of the gas in a node, and of the sinks and stars that act on gas, for searches.
struct GasBounds {
  Box<float> velocity = Box<float>::empty();
  float mass = 0;        ///< This and the next two are the largest.
  float density = 0;     ///< Only where sinks may form.
  float body_reach = 0;  ///< The radius of a sink, or of a star's blast.

  [[nodiscard]] STARLING_INLINE bool has_gas() const { return velocity.low.x <= velocity.high.x; }

  STARLING_INLINE GasBounds operator+(const GasBounds& other) const {
    return {Enclose{}(velocity, other.velocity), maximum(mass, other.mass), maximum(density, other.density),
            maximum(body_reach, other.body_reach)};
  }
};

/// What follows from the settings.
struct GasPhysics {
  KernelConstants kernel;
  Thermodynamics thermodynamics;
  PressureFloor pressure_floor;
  float least_viscosity;              ///< After Balsara's limiter.
  float contraction_per_convergence;  ///< A third, or zero if the viscosity is fixed.
  float G;
  bool adapts_softening;
  float inverse_least_support;  ///< Of the gas's fixed softening.
  float sink_radius;            ///< Of those that have none of their own. Zero if sinks swallow nothing.
  float largest_h;
};

struct GasArrays : GasPhysics {
  ParticleArrays particles;
  NeighbourSearch search;
  GasMotion* motion;
  GasThermal* thermal;
  GasBounds* bounds;  ///< Per node.
  const Clock* clock;

  /// What a stage reads that predicts gas, or that sees gas which lags.
  static ArrayNames for_prediction() {
    return {"position",
            "velocity",
            "mass",
            "type",
            "level",
            "first_level",
            "internal_energy",
            "heating",
            "gas_acceleration",
            "smoothing_length",
            "h_growth",
            "density",
            "divergence",
            "viscosity_alpha",
            "balsara",
            "grad_h_pressure",
            "grad_h_softening",
            "material",
            "geometry"};
  }

  /// What a search of the gas reads of other ranks, with what it takes to see gas that lags.
  [[nodiscard]] Cargo cargo(bool is_sparse) const {
    Cargo cargo = Cargo::of(search.tree, is_sparse);
    cargo.of_nodes.add(search.tree.box);
    cargo.of_particles.add(search.place, motion);
    if (is_sparse) cargo.of_particles.add(search.tree.body).add_fields(for_prediction(), particles);
    return cargo;
  }

  /// The largest value_of(particle) of a leaf's active gas, as its reach.
  template <class ValueOf>
  [[nodiscard]] STARLING_INLINE Demand demand_of(Index node, const ValueOf& value_of) const {
    const TreeArrays& tree = search.tree;
    if (!tree.node[node].is_leaf() || !tree.has_gas[node]) return {};
    float reach = 0;
    for (Index i = tree.particles[node].first; i < tree.particles[node].end(); ++i)
      reach = is_active_gas(i) ? maximum(reach, value_of(i)) : reach;
    return reach > 0 ? Demand::of_leaf(tree, node, reach) : Demand{};
  }

  /// G as it acts in the solver's time.
  [[nodiscard]] STARLING_INLINE float present_constant() const {
    return G * static_cast<float>(clock->now.a);
  }

  [[nodiscard]] STARLING_INLINE bool is_active_gas(Index particle) const {
    return particles.is_active(particle) && particles.is_gas(particle);
  }

  /// Zero for all but sinks.
  [[nodiscard]] STARLING_INLINE float sink_radius_of(Index particle) const {
    if (sink_radius == 0 || particles.type[particle] != ParticleType::sink) return 0;
    const float own = particles.sink_radius != nullptr ? particles.sink_radius[particle] : 0;
    return own > 0 ? own : sink_radius;
  }

  /// The time from the start of the particle's step to that of the positions.
  [[nodiscard]] STARLING_INLINE float elapsed(Index particle) const {
    return static_cast<float>(clock->duration(clock->step_so_far(particles.first_level[particle])));
  }

  // The opening kick has taken the velocity and the energy to the middle of the step. These two bring them to
  // the time of the positions.

  [[nodiscard]] STARLING_INLINE Vector3f predicted_velocity(Index particle) const {
    const double factor = clock->closing_kick(particles.first_level[particle], particles.level[particle]);
    return vector_cast<float>(particles.velocity[particle]) +
           static_cast<float>(factor) * particles.gas_acceleration[particle];
  }

  [[nodiscard]] STARLING_INLINE float predicted_energy(Index particle) const {
    const double factor = clock->closing_heating(particles.first_level[particle], particles.level[particle]);
    return static_cast<float>(particles.internal_energy[particle]) +
           static_cast<float>(factor) * particles.heating[particle];
  }

  /// `energy` is the solver's.
  [[nodiscard]] STARLING_INLINE ThermalState state_of(float energy, float density, float h,
                                                      const Vector3d& position) const {
    const ThermalState state = thermodynamics.at(clock->now.heat * energy, density, position);
    if (pressure_floor.strength == 0) return state;
    const float least = pressure_floor.sound_speed(present_constant(), density, h);
    return least > state.sound_speed ? thermodynamics.with_sound_speed(least, density, true) : state;
  }

  [[nodiscard]] STARLING_INLINE ThermalState predicted_state(Index particle, float density, float h) const {
    return state_of(predicted_energy(particle), density, h,
                    position_now(particles, search.tree.lagging_clock(), particle));
  }

  /// In mid-step, h = h0 exp(t d ln h / dt) and rho = rho0 (h0 / h)³.
  [[nodiscard]] STARLING_INLINE float swelling(Index particle) const {
    return std::exp(particles.h_growth[particle] * elapsed(particle));
  }

  [[nodiscard]] STARLING_INLINE float predicted_density(Index particle) const {
    const float factor = swelling(particle);
    return particles.density[particle] / (factor * factor * factor);
  }

  [[nodiscard]] STARLING_INLINE float predicted_length(Index particle) const {
    return swelling(particle) * particles.smoothing_length[particle];
  }

  [[nodiscard]] STARLING_INLINE SourcePlace predicted_place(Index particle, const Vector3f& offset) const {
    if (!particles.is_gas(particle)) return SourcePlace::nowhere();
    const float h = predicted_length(particle);
    return {offset, h * h};
  }

  [[nodiscard]] STARLING_INLINE GasMotion predicted_motion(Index particle) const {
    return {predicted_velocity(particle), particles.mass[particle]};
  }

  [[nodiscard]] STARLING_INLINE GasThermal predicted_thermal(Index i, ThermalState state,
                                                             float density) const {
    return thermal_of(state, density, particles.grad_h_pressure[i], particles.grad_h_softening[i],
                      particles.viscosity_alpha[i] * particles.balsara[i], particles.divergence[i]);
  }

  // A particle as its neighbours see it. `PredictGas` has stored that unless its leaf is `lagging`.

  [[nodiscard]] STARLING_INLINE SourcePlace place_now(Index particle, Index lagging) const {
    if (lagging == no_node) return search.place[particle];
    const TreeArrays& tree = search.tree;
    const Vector3f velocity =
        vector_cast<float>(particles.velocity[particle]) - tree.coasting.motion[lagging].velocity;
    return predicted_place(particle, tree.body[particle].offset + tree.age_of(lagging) * velocity);
  }

  [[nodiscard]] STARLING_INLINE GasMotion motion_now(Index particle, Index lagging) const {
    return lagging == no_node ? motion[particle] : predicted_motion(particle);
  }

  [[nodiscard]] STARLING_INLINE GasThermal thermal_now(Index particle, Index lagging) const {
    if (lagging == no_node) return thermal[particle];
    const float density = predicted_density(particle);
    return predicted_thermal(particle, predicted_state(particle, density, predicted_length(particle)),
                             density);
  }

  STARLING_INLINE void store(Index particle, ThermalState state) const {
    particles.pressure[particle] = state.pressure;
    particles.sound_speed[particle] = state.sound_speed;
  }

  /// `viscosity` is alpha times Balsara's limiter.
  [[nodiscard]] STARLING_INLINE GasThermal thermal_of(ThermalState state, float density, float mu, float zeta,
                                                      float viscosity, float divergence) const {
    const float volume = 1 / density;
    return {state.sound_speed,
            volume,
            mu * thermodynamics.pressure_term(state.sound_speed, volume) + zeta,
            {maximum(viscosity, least_viscosity),
             clock->now.rate + contraction_per_convergence * maximum(-divergence, 0.0F), state.is_floored}};
  }
};

}  // namespace starling::sim::detail
