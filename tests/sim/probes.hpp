// Physics that exists only to exercise the solver's machinery. It is written once for every executor.
#pragma once

#include <memory>
#include <vector>

#include "sim/neighbours/neighbour_kernel.hpp"
#include "sim/step/backend.hpp"
#include "sim/step/spawning.hpp"

namespace starling::tests {

using sim::ParticleType;
using sim::detail::ParticleArrays;

enum class Fate : std::uint8_t { stays, leaves, divides, becomes_star };

/// In the step of this number.
STARLING_INLINE Fate fate_of(std::uint64_t id, std::uint64_t step) {
  const std::uint64_t lot = (id + 3 * step) % 11;
  return lot == 0 ? Fate::leaves : lot <= 4 ? Fate::divides : lot == 5 ? Fate::becomes_star : Fate::stays;
}

enum class Churns : bool { each_step, each_substep };

struct MeetFate {
  ParticleArrays particles;
  const sim::detail::StepState* state;
  Churns when;

  STARLING_DEVICE void operator()(Index i) const {
    const bool is_due = when == Churns::each_substep || state->gate.first_active_level == 0;
    if (state->clock.length == 0 || !is_due || !particles.is_active(i) || particles.is_removed(i)) return;
    const Fate fate = fate_of(particles.id_of(i), state->step);
    if (fate == Fate::leaves) particles.remove(i);
    if (fate == Fate::divides) particles.ask_for_child(i);
    if (fate == Fate::becomes_star) particles.type[i] = ParticleType::star;
  }
};

/// The child is a disc particle with a quarter of the mass.
struct ShedQuarter {
  STARLING_DEVICE void operator()(const ParticleArrays& particles, Index parent, Index child) const {
    const double mass = particles.exact_mass[parent];
    particles.set_mass(parent, 0.75 * mass);
    particles.set_mass(child, 0.25 * mass);
    particles.type[child] = ParticleType::disc;
  }
};

/// Sums the kernel-weighted mass of the gas around each star.
struct GasAroundStars {
  static constexpr bool is_symmetric = false;
  static constexpr bool wakes_sources = false;

  sim::detail::NeighbourSearch sources;
  const ParticleType* type;
  float reach;
  float* found;

  struct alignas(16) Source {
    float mass;
    float unused[3];
  };
  template <class Real>
  struct Target {
    sim::Vector<Real> offset;
    Real reach_squared;
  };
  template <class Real>
  struct Sum {
    Real mass;
  };
  struct Iteration {};

  [[nodiscard]] STARLING_INLINE const sim::detail::NeighbourSearch& search() const { return sources; }
  STARLING_INLINE static sim::GasKernel shape() { return sim::GasKernel::wendland_c2; }
  STARLING_INLINE static Sum<float> merged(Sum<float> a, Sum<float> b) { return {a.mass + b.mass}; }
  [[nodiscard]] STARLING_INLINE bool is_target(Index i) const { return type[i] == ParticleType::star; }
  [[nodiscard]] STARLING_INLINE sim::detail::SourcePlace place(Index i, Index /*lagging*/) const {
    return sources.place[i];
  }
  [[nodiscard]] STARLING_INLINE Source source(Index i, Index /*lagging*/) const {
    return {sources.tree.body[i].mass, {}};
  }
  [[nodiscard]] STARLING_INLINE Target<float> begin(Index i, Index /*leaf*/) const {
    return {sources.tree.body[i].offset, reach * reach};
  }

  template <class Shape, class Real>
  STARLING_INLINE void add(Shape kernel, Sum<Real>& sum, const Target<Real>& target,
                           const sim::detail::SourcePlace& place, const Source& source) const {
    const sim::Vector<Real> apart = target.offset - sim::splat<Real>(place.offset);
    const Real r2 = dot(apart, apart) + 1e-30F;
    sum.mass += source.mass * kernel.at(r2 * sim::inverse_sqrt(r2) / reach).w;
  }

  STARLING_INLINE bool finish(Index i, Target<float>& /*target*/, const Sum<float>& sum,
                              Iteration& /*state*/) const {
    found[i] = sum.mass;
    return true;
  }
};

struct PlaceGas {
  GasAroundStars pass;

  STARLING_DEVICE void operator()(Index i) const {
    using sim::detail::SourcePlace;
    pass.sources.place[i] = pass.type[i] == ParticleType::gas
                                ? SourcePlace{pass.sources.tree.body[i].offset, 0}
                                : SourcePlace::nowhere();
  }
};

using LeafLoop = void (*)(const GasAroundStars&, Index);

template <class Executor>
class Churn {
 public:
  Churn(sim::detail::Backend& backend, Churns when)
      : state_(backend.state()),
        when_(when),
        gated_(dynamic_cast<Executor&>(backend.memory()), &state_->gate.is_open),
        spawning_(Env(gated_), {}, backend.ranks()) {}

  void add_stages(sim::detail::StageList& list, const ParticleArrays& particles) {
    spawning_.add_stage(list, particles);
    list.add_after(
            "closing kick", "churn",
            [this](const ParticleArrays& p) { gated_.for_each(p.owned(), MeetFate{p, state_, when_}); })
        .reads({"origin", "id"})
        .changes({"type", "level", "mass", "exact_mass", "wants_child"});
  }

 private:
  using Env = primitives::Environment<sim::detail::GatedExecutor<Executor>>;

  const sim::detail::StepState* state_;
  Churns when_;
  sim::detail::GatedExecutor<Executor> gated_;
  sim::detail::Spawning<Env, ShedQuarter> spawning_;
};

struct Probes {
  /// Removes, divides and converts particles by `fate_of`.
  sim::detail::Extension (*churn)(sim::detail::Backend&, Churns);
  /// By slot, in internal units.
  std::vector<float> (*gas_around_stars)(sim::detail::Backend&, float reach, sim::detail::PeriodicBox,
                                         LeafLoop);
};

template <class Executor>
Probes probes_for() {
  using namespace sim::detail;
  return {[](Backend& backend, Churns when) -> Extension {
            const auto churn = std::make_shared<Churn<Executor>>(backend, when);
            return {Feature::changing, [churn](StageList& list, const ParticleArrays& particles) {
                      churn->add_stages(list, particles);
                    }};
          },
          [](Backend& backend, float reach, PeriodicBox box, LeafLoop on_cpu) {
            auto& executor = dynamic_cast<Executor&>(backend.memory());
            const Index count = backend.particles().capacity;
            const TreeArrays& tree = backend.tree();
            const primitives::Buffer<SourcePlace> places(executor, count);
            const primitives::Buffer<float> found(executor, count);
            const primitives::Buffer<Index> tickets(executor, 1);
            found.clear();
            tickets.clear();
            const GasAroundStars pass{
                {tree, box, places.data(), nullptr}, backend.particles().type, reach, found.data()};
            executor.for_each(count, PlaceGas{pass});
            run_pass(pass, {tree.leaf_node, tree.leaves()}, 0, {tickets.data()}, on_cpu, executor);
            return found.download();
          }};
}

Probes gpu_probes();

}  // namespace starling::tests
