// Moves the particles, keeps them in key order, and keeps the clock.
#pragma once

#include <optional>

#include "primitives/core/operators.hpp"
#include "primitives/memory/arena.hpp"
#include "primitives/reduce/reduce.hpp"
#include "primitives/sort/sort.hpp"
#include "sim/step/leapfrog.hpp"
#include "sim/tree/fine_keys.hpp"

namespace starling::sim::detail {

struct BoxOfTransit {
  STARLING_INLINE Box<double> operator()(const Transit& particle) const {
    return Box<double>::around(particle.position);
  }
};

struct FineKeyOfTransit {
  const RootCube* cube;
  const Transit* transit;
  STARLING_INLINE Key operator()(Index particle) const {
    return cube->fine_key_of(transit[particle].position);
  }
};

template <class Env>
class Integrator {
 public:
  Integrator(Env& env, const ParticleArrays& particles, StepState* state)
      : env_(env), particles_(particles), state_(state), storage_(env.executor()) {
    leapfrog_ = {particles, storage_.allocate<Transit>(particles.size),
                 storage_.allocate<GasTransit>(particles.gas != nullptr ? particles.size : 0), state, 0};
  }

  [[nodiscard]] const Key* sorted_keys() const { return sorted_keys_; }

  /// From now on each sort also finds these.
  [[nodiscard]] const Key* begin_fine_keys() {
    return fine_keys_.emplace(env_.executor(), particles_.size).keys();
  }

  void configure(const Settings& settings) {
    settings_ = settings;
    leapfrog_.gravitational_constant = settings.gravity.constant;
  }

  void choose_step() {
    env_.executor().for_each(1, [state = state_, size = particles_.size, max_step = settings_.time.max_step]
                             STARLING_DEVICE(Index /*only*/) { state->begin(size, max_step); });
  }

  void kick_and_drift() {
    env_.executor().for_each(particles_.count(),
                             [leapfrog = leapfrog_] STARLING_DEVICE(Index i) { leapfrog.kick_and_drift(i); });
  }

  void sort() {
    using namespace primitives;
    auto& executor = env_.executor();
    const auto count = particles_.count();
    reduce(transform(leapfrog_.transit, BoxOfTransit{}), count, bounds_, Box<double>::empty(), Enclose{},
           env_);
    executor.for_each(1, [cube = cube_, bounds = bounds_]
                      STARLING_DEVICE(Index /*only*/) { *cube = RootCube::around(*bounds); });
    executor.for_each(count, [keys = keys_, cube = cube_, transit = leapfrog_.transit]
                      STARLING_DEVICE(Index i) { keys[i] = cube->key_of(transit[i].position); });
    sort_pairs(keys_, counting<Index>(0), count, sorted_keys_, order_, env_, {.end_bit = key_bits});
    if (fine_keys_)
      fine_keys_->refine(sorted_keys_, order_, &particles_.gate->particles,
                         FineKeyOfTransit{cube_, leapfrog_.transit}, keys_, env_);
    executor.for_each(count, [leapfrog = leapfrog_, order = order_]
                      STARLING_DEVICE(Index i) { leapfrog.settle(i, order[i]); });
  }

  void kick() {
    env_.executor().for_each(particles_.count(),
                             [leapfrog = leapfrog_] STARLING_DEVICE(Index i) { leapfrog.kick(i); });
  }

  void sum_up(const TreeCounts* counts) {
    primitives::reduce(TotalsOfParticle(particles_, settings_), particles_.count(), totals_, Totals::none(),
                       primitives::Sum{}, env_);
    env_.executor().for_each(1, [state = state_, totals = totals_, counts]
                             STARLING_DEVICE(Index /*only*/) { state->end(*totals, *counts); });
  }

 private:
  Env& env_;
  ParticleArrays particles_;
  StepState* state_;
  Settings settings_;
  simt::Arena storage_;
  Leapfrog leapfrog_{};
  std::optional<FineKeys> fine_keys_;
  Key* keys_ = storage_.allocate<Key>(particles_.size);
  Key* sorted_keys_ = storage_.allocate<Key>(particles_.size);
  Index* order_ = storage_.allocate<Index>(particles_.size);
  Box<double>* bounds_ = storage_.allocate<Box<double>>(1);
  RootCube* cube_ = storage_.allocate<RootCube>(1);
  Totals* totals_ = storage_.allocate<Totals>(1);
};

}  // namespace starling::sim::detail
