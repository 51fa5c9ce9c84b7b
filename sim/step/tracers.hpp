// Particles that feel the external fields and nothing else need no tree. With a shared step, one kernel takes
// each through the whole of it. With levels, each flies through the whole step by steps of its own.
#pragma once

#include "sim/gravity/external/stage.hpp"
#include "sim/step/integrator.hpp"

namespace starling::sim::detail {

inline Course course_for(const Settings& settings, FeatureSet features) {
  const bool are_tracers = !settings.gravity.is_mutual() && !features.has(Feature::gas) &&
                           settings.box.is_open() && settings.external.has_wells() &&
                           settings.external.friction == 0;
  return !are_tracers ? Course::together : settings.time.may_use_levels() ? Course::flight : Course::treeless;
}

template <FieldSet set>
struct StepTracer {
  Leapfrog leapfrog;
  LimitByExternalField<set> limit;

  STARLING_INLINE void operator()(Index i) const {
    const ParticleArrays& particles = leapfrog.dynamics.particles();
    const bool is_refresh = leapfrog.state->clock.length == 0;
    if (is_refresh) particles.gravity[i] = {};
    leapfrog.kick_and_drift(i, {});
    const ExternalGravity field = limit.potential.template at<set>(particles.position[i]);
    particles.external[i] = field.rounded();
    leapfrog.closing_kick(i);
    const double here = limit.rule.step(
        field.rate_squared,
        limit.potential.template passage_rate_squared<set>(particles.position[i], particles.velocity[i]));
    // Only the shortest counts, and a step changes it by far less than this.
    if (is_refresh || here < 2 * step_of(leapfrog.state->slowest.bound)) return limit.look_ahead(i, here);
    tighten(particles.step_bound[i], StepRule::external_field, static_cast<float>(here));
  }
};

/// What the rule will ask for half a step ahead is foreseen from its last two answers, so a step takes one
/// force. With the plain set the fields must not change.
template <FieldSet set>
struct Fly {
  static constexpr Index counters = 256;

  ParticleArrays particles;
  const StepState* state;
  const MovingField* wells;
  Index well_count;
  Vector3d uniform;
  OrbitRule rule;
  std::uint64_t* further_steps;  ///< Beyond each one's first, in several counters so that few threads meet.

  STARLING_INLINE void operator()(Index i) const {
    if (state->command.kind != StepKind::advance) return;
    const double whole = state->clock.length;
    Vector3d position = particles.position[i];
    Vector3d velocity = particles.velocity[i];
    Vector3d acceleration{};
    double step = 0;
    double last_wanted = 0;
    std::uint64_t steps = 0;
    for (double left = whole;;) {
      const double time = state->clock.end - left;
      // The rule needs the velocity after the kick, but placing the fields twice would cost far more.
      const Vector3d foreseen = velocity + step / 2 * acceleration;
      acceleration = uniform;
      double orbit_squared = 0;
      double passage_squared = 0;
      for (Index k = 0; k < well_count; ++k) {
        const PlacedField& placed = well(k, time);
        const ExternalGravity one = placed.at<set>(position, 0);
        acceleration += one.acceleration;
        orbit_squared += one.rate_squared;
        passage_squared = maximum(passage_squared, placed.passage_rate_squared<set>(position, foreseen));
      }
      velocity += step / 2 * acceleration;
      if (left == 0) break;

      if (left < 0) {
        step = left;
      } else {
        const double wanted = minimum(rule.step(orbit_squared, passage_squared), whole);
        step = steps++ == 0 ? minimum<double>(step_of(particles.step_bound[i]), whole)
                            : wanted * std::sqrt(minimum(wanted / last_wanted, 2.0));
        last_wanted = wanted;
        if (left <= step * rounding_allowance) step = steps > 1 ? overshoot(left, step) : left;
      }
      if (!(std::fabs(step) >
            0x1p-52 * std::fabs(left))) {  // It has fallen into a point, which the totals will report.
        velocity.x = infinity;
        break;
      }
      velocity += step / 2 * acceleration;
      position += step * velocity;
      left -= step;
    }
    particles.position[i] = position;
    particles.velocity[i] = velocity;
    if (steps > 1) simt::atomic_add(&further_steps[i % counters], steps - 1);
  }

 private:
  /// A step's error goes as its cube, and those on the way into a well cancel those on the way out. A short
  /// last step would spoil that. So it goes too far and comes back, with the cubes adding up to its share of
  /// a full one.
  STARLING_INLINE static double overshoot(double left, double full) {
    return maximum(left, left / 2 + std::sqrt(full * full / 3 - left * left / 12));
  }

  [[nodiscard]] STARLING_INLINE decltype(auto) well(Index k, [[maybe_unused]] double time) const {
    if constexpr (set == FieldSet::plain) {
      return (wells[k].start);
    } else {
      return wells[k].at(time);
    }
  }
};

template <class Env>
class Tracers {
 public:
  Tracers(const Env& env, const Integrator<Env>& integrator, const ExternalStage<Env>& external,
          StepState* state, const Communicator& ranks)
      : env_(env),
        integrator_(integrator),
        external_(external),
        state_(state),
        ranks_(ranks),
        further_steps_(env.executor().memory(), Fly<FieldSet::any>::counters) {
    further_steps_.clear();
  }

  /// It stands for all the stages between the plan and the totals.
  void add_shared_step(StageList& list, const Settings& settings) {
    settings_ = settings;
    list.add("step tracers", &StageTimes::integrate,
             [this](const ParticleArrays& p) {
               external_.place_fields();
               external_.potential().is_plain ? take_shared_step<FieldSet::plain>(p)
                                              : take_shared_step<FieldSet::any>(p);
             })
        .changes({every_field});
  }

  /// The stages that follow then move nothing. Their sort brings particles with like steps together.
  void add_flight(StageList& list, const Settings& settings) {
    settings_ = settings;
    list.add("flight", &StageTimes::integrate,
             [this](const ParticleArrays& p) {
               external_.potential().is_plain&& settings_.external.keeps_energy() ? fly<FieldSet::plain>(p)
                                                                                  : fly<FieldSet::any>(p);
               count_steps();
             })
        .reads({"step_bound"})
        .changes({"position", "velocity"})
        .is_safe_to_repeat();
  }

  void count_steps() const {
    if (!ranks_.is_alone()) {
      const std::vector<std::uint64_t> of_all = ranks_.sums(further_steps_.download());
      env_.executor().memory().upload(further_steps_.data(), of_all.data(), further_steps_.bytes());
    }
    env_.executor().for_each(Fly<FieldSet::any>::counters,
                             [counters = further_steps_.data(), state = state_] STARLING_DEVICE(Index k) {
                               simt::atomic_add(&state->work.updates, counters[k]);
                               counters[k] = 0;
                             });
  }

 private:
  template <FieldSet set>
  void take_shared_step(const ParticleArrays& particles) const {
    const Leapfrog leapfrog = integrator_.leapfrog_for(particles);
    const Subset all{nullptr, particles.owned()};
    env_.executor().for_each(
        all.count, StepTracer<set>{leapfrog,

                                   {external_.potential(), leapfrog.dynamics, all, OrbitRule(settings_)}});
  }

  template <FieldSet set>
  void fly(const ParticleArrays& particles) const {
    env_.executor().for_each(
        particles.owned(), Fly<set>{particles, state_, external_.moving(), external_.potential().count,
                                    settings_.external.uniform, OrbitRule(settings_), further_steps_.data()});
  }

  Env env_;
  const Integrator<Env>& integrator_;
  const ExternalStage<Env>& external_;
  StepState* state_;
  Communicator ranks_;
  Settings settings_;
  primitives::Buffer<std::uint64_t> further_steps_;
};

}  // namespace starling::sim::detail
