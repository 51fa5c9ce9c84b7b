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

/// Each step times the last is the square of what the rule asks for between them. That is the same backwards,
/// and needs no look ahead (Holder, Leimkuhler & Reich 2001, Appl. Numer. Math. 39, 367). With the plain set
/// the fields must not change.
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
    double step = 0;
    std::uint64_t steps = 0;
    for (double left = whole;; ++steps) {
      const double time = state->clock.end - left;
      Vector3d acceleration = uniform;
      double orbit_squared = 0;
      for (Index k = 0; k < well_count; ++k) {
        const ExternalGravity one = well(k, time).template at<set>(position, 0);
        acceleration += one.acceleration;
        orbit_squared += one.rate_squared;
      }
      velocity += step / 2 * acceleration;
      if (left == 0) break;

      double passage_squared = 0;
      for (Index k = 0; k < well_count; ++k)
        passage_squared =
            maximum(passage_squared, well(k, time).template passage_rate_squared<set>(position, velocity));
      const double wanted = minimum(rule.step(orbit_squared, passage_squared), 2 * whole);
      // Where the rule has a kink, long and short steps would take turns ever after.
      step =
          steps == 0 ? step_of(particles.step_bound[i]) : wanted * minimum(maximum(wanted / step, 0.8), 1.25);
      step = left <= step * (1 + 1e-9) ? left : minimum(step, left / 2);
      if (!(left - step < left)) {  // It has fallen into a point, which the totals will report.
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
