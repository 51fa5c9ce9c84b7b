// The stages that shorten the active particles' next steps for what is coming towards them. No rule depends
// on the frame of reference, apart from that of the external field.
#pragma once

#include "sim/gravity/encounters.hpp"
#include "sim/gravity/external/potential.hpp"
#include "sim/gravity/passages.hpp"
#include "sim/gravity/tree_code.hpp"
#include "sim/step/dynamics.hpp"

namespace starling::sim::detail {

/// 1 / dt² = (orbital frequency / accuracy)² + (speed / (share distance))²
struct OrbitRule {
  double orbit_weight;
  double passage_weight;
  /// With this a cusp allows the step that a live halo of the same softening would.
  double cusp_per_softening;

  explicit OrbitRule(const Settings& settings)
      : orbit_weight(std::pow(settings.time.accuracy, -2)),
        passage_weight(std::pow(passing_share(settings.time), -2)),
        cusp_per_softening(settings.gravity.is_mutual() ? 2 / settings.time.accuracy : 0) {}

  [[nodiscard]] STARLING_INLINE double step(double orbit_squared, double passage_squared) const {
    return inverse_sqrt(orbit_weight * orbit_squared + passage_weight * passage_squared);
  }
};

/// Applies the rule half a step ahead, so that the same step would be chosen backwards.
template <FieldSet set>
struct LimitByExternalField {
  ExternalPotential potential;
  Dynamics dynamics;
  Subset active;
  OrbitRule rule;

  STARLING_INLINE void operator()(Index place) const {
    const Index i = active[place];
    look_ahead(i, step_at(i, dynamics.particles().position[i], dynamics.particles().velocity[i]));
  }

  /// `here` is what the rule asks for where the particle is.
  STARLING_INLINE void look_ahead(Index i, double here) const {
    const ParticleArrays& particles = dynamics.particles();
    const double half = here / 2;
    if (!(half < infinity)) return;
    const double step =
        step_at(i, particles.position[i] + half * particles.velocity[i],
                particles.velocity[i] + half * vector_cast<double>(particles.external[i].acceleration));
    tighten(particles.step_bound[i], StepRule::external_field, static_cast<float>(step));
  }

  [[nodiscard]] STARLING_INLINE double step_at(Index i, const Vector3d& position,
                                               const Vector3d& velocity) const {
    return rule.step(
        potential.at<set>(position, rule.cusp_per_softening * dynamics.softening(i)).rate_squared,
        potential.passage_rate_squared<set>(position, velocity));
  }
};

struct LimitByPassages {
  const Clumps* clumps;  ///< Null without gravity.
  const Clock* clock;
  PeriodicBox box;
  float share;
  const StepBound* latest_shared;  ///< Null with block steps.

  [[nodiscard]] STARLING_INLINE StepBound operator()(const Dynamics& dynamics, Index i) const {
    const ParticleArrays& particles = dynamics.particles();
    StepBound bound = particles.step_bound[i];
    if (clumps == nullptr || clumps->count == 0) return bound;
    // The quick answer is too short, but serves if it is longer than the step that is likely to be taken.
    float step = share * std::sqrt(clumps->least_passage_squared(particles.velocity[i]));
    if (step >= step_of(bound)) return bound;
    if (latest_shared == nullptr || clock->length == 0 || step < 2 * step_of(*latest_shared)) {
      step =
          share * std::sqrt(clumps->passage_squared(particles.position[i], particles.velocity[i],
                                                    dynamics.softening(i), clock->time_after_substep(), box));
    }
    tighten(bound, StepRule::passage, step);
    return particles.step_bound[i] = bound;
  }
};

template <class Env>
class StepLimits {
 public:
  StepLimits(const Env& env, const TreeCode<Env>& code, const Clock* clock, const TypeSet& types)
      : env_(env),
        code_(code),
        clock_(clock),
        types_(types),
        clumps_(env.executor().memory(), 1),
        samples_(env.executor().memory(), Clumps::most) {}

  void configure(const Settings& settings, const ExternalPotential& external) {
    settings_ = settings;
    external_ = external;
  }

  /// They follow the closing kick, which sets each bound first.
  void add_stages(StageList& list, const ParticleArrays& particles) {
    if (settings_.external.has_wells()) {
      list.add("external limit", &StageTimes::step_limits,
               [this](const ParticleArrays& p) {
                 external_.is_plain ? limit_by_field<FieldSet::plain>(p) : limit_by_field<FieldSet::any>(p);
               })
          .reads({"position", "velocity", "type", "smoothing_length", "external", "active particles"})
          .changes({"step_bound"});
    }
    if (!has_passages()) return;
    list.add("find clumps", &StageTimes::step_limits, [this](const ParticleArrays& p) { find_clumps(p); })
        .runs(Runs::when_rebuilding)
        .reads({"position", "velocity", "geometry"});
    if (!may_have_bodies(particles.features)) return;
    list.add("encounters", &StageTimes::step_limits, [this](const ParticleArrays& p) { limit_by_bodies(p); })
        .reads({"position", "velocity", "mass", "type", "level", "geometry", "active leaves"})
        .changes({"step_bound"})
        .borrows("body bounds", {room_for(bounds_, code_.tree.arrays().node_capacity)})
        .needs_other_ranks();
    if (code_.tree.arrays().coasting.gate != nullptr) list.carried.emplace_back("body bounds");
  }

  /// The totals apply this rule, since they read each position and velocity anyway.
  [[nodiscard]] LimitByPassages passages(const StepBound* latest) const {
    // A clump's pull is smooth, and needs fewer steps than a point's.
    return {has_passages() ? clumps_.data() : nullptr, clock_, PeriodicBox::from(settings_.box),
            2 * passing_share(settings_.time), settings_.time.may_use_levels() ? nullptr : latest};
  }

  void find_clumps(const ParticleArrays& particles) const {
    const TreeArrays tree = code_.tree.arrays();
    env_.executor().for_each(1,
                             [tree, clumps = clumps_.data(), clock = clock_] STARLING_DEVICE(Index /*only*/) {
                               clumps->count = 0;
                               clumps->origin = tree.counts->nodes > 0 ? tree.node[0].centre() : Vector3d{};
                               clumps->found_at = clock->time_after_substep();
                             });
    env_.executor().for_each(tree.nodes(),
                             SampleClumps{tree, particles, samples_.data(), &clumps_.data()->count});
    if (Ranks* const ranks = code_.domain.ranks()) join_samples(*ranks);
    env_.executor().for_each(simt::Count<Index>(&clumps_.data()->count, Clumps::most),
                             [clumps = clumps_.data(), samples = samples_.data()]
                             STARLING_DEVICE(Index k) { clumps->clump[k] = samples[k].mean(); });
    env_.executor().for_each(
        1, [clumps = clumps_.data()] STARLING_DEVICE(Index /*only*/) { clumps->summarise(); });
  }

 private:
  void join_samples(Ranks& ranks) const {
    primitives::Memory& memory = env_.executor().memory();
    Index* const count = &clumps_.data()->count;
    const std::vector<ClumpSample> own = downloaded(memory, samples_.data(), downloaded(memory, count));
    std::vector<ClumpSample> joined;
    for (const ClumpSample& part : ranks.gather<ClumpSample>(own, ranks.gather(own.size()))) {
      const auto same = std::ranges::find(joined, part.first, &ClumpSample::first);
      same != joined.end() ? same->join(part) : joined.push_back(part);
    }
    const auto size = static_cast<Index>(joined.size());
    memory.upload(count, &size, sizeof(size));
    if (size > 0) memory.upload(samples_.data(), joined.data(), size * sizeof(ClumpSample));
  }

  /// Cosmic matter is smooth, however heavy its particles, and no clump holds much of it.
  [[nodiscard]] bool has_passages() const {
    return settings_.gravity.is_mutual() && !settings_.cosmology.expands();
  }

  [[nodiscard]] bool may_have_bodies(FeatureSet features) const {
    const bool forms_stars = features.has(Feature::star_formation);
    // Star formation also makes a run `changing`, but its stars count below, by their type.
    const bool changes_bodies = forms_stars ? settings_.sinks.radius > 0 : features.has(Feature::changing);
    if (changes_bodies || code_.scale.has_heavy_bodies) return true;
    const EncounterRule rule(settings_, infinity);
    for (std::size_t type = 0; type < particle_types; ++type) {
      const bool is_present = types_[type] || (forms_stars && type == index_of(ParticleType::star));
      if (is_present && rule.is_body(static_cast<ParticleType>(type), 0)) return true;
    }
    return false;
  }

  template <FieldSet set>
  void limit_by_field(const ParticleArrays& particles) const {
    const Subset active = code_.active.particles();
    env_.executor().for_each(
        active.count,
        LimitByExternalField<set>{external_, Dynamics(particles, settings_), active, OrbitRule(settings_)});
  }

  void limit_by_bodies(const ParticleArrays& particles) const {
    const Encounters encounters{code_.tree.arrays(), particles, PeriodicBox::from(settings_.box),
                                EncounterRule(settings_, code_.scale.body_mass), bounds_};
    code_.domain.upsweep(encounters);
    code_.domain.search(code_.active.leaves(), encounters);
  }

  Env env_;
  const TreeCode<Env>& code_;
  const Clock* clock_;
  TypeSet types_;
  Settings settings_;
  ExternalPotential external_{};
  primitives::Buffer<Clumps> clumps_;
  primitives::Buffer<ClumpSample> samples_;
  BodyBounds* bounds_ = nullptr;
};

}  // namespace starling::sim::detail
