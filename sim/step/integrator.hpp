// Moves the particles, keeps them in key order, and keeps the clock.
#pragma once

#include <optional>

#include "primitives/core/operators.hpp"
#include "primitives/reduce/reduce.hpp"
#include "primitives/sort/sort.hpp"
#include "sim/particles/particle_store.hpp"
#include "sim/step/leapfrog.hpp"
#include "sim/tree/fine_keys.hpp"

namespace starling::sim::detail {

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
  Integrator(const Env& env, const ParticleStore& store, BorrowedArena& spent_field, StepState* state)
      : env_(env),
        particles_(store.arrays()),
        has_type_(store.types_present()),
        state_(state),
        storage_(env.executor().memory()),
        sort_room_(env.resource(), store.vacated()),
        sorted_keys_(spent_field.allocate<Key>(particles_.size)),
        order_(spent_field.allocate<Index>(particles_.size)) {
    const std::size_t bytes = particles_.size * (sizeof(Transit) + sizeof(Key));
    in_transit_ = {storage_.allocate<std::byte>(bytes), bytes};
    leapfrog_.transit = reinterpret_cast<Transit*>(in_transit_.data());
    leapfrog_.keys = reinterpret_cast<Key*>(leapfrog_.transit + particles_.size);
    if (particles_.gas.is_present()) allocate_gas_transit();
    leapfrog_.state = state;
  }

  [[nodiscard]] const Key* sorted_keys() const { return sorted_keys_; }

  /// For others to use from the end of a sort to the next drift.
  [[nodiscard]] std::span<std::byte> spent_transit() const { return in_transit_; }

  [[nodiscard]] std::span<std::byte> spent_gas_transit() const { return gas_in_transit_; }
  [[nodiscard]] const ExternalField<float>* external_field() const { return external_.data(); }
  [[nodiscard]] NeighbourLimits neighbour_limits() const { return {neighbour_limits_.data()}; }

  [[nodiscard]] CarriedArrays carried_arrays() const {
    const auto bytes = [](const auto& buffer) {
      return std::as_writable_bytes(std::span(buffer.data(), buffer.size()));
    };
    return {{"external", bytes(external_)}, {"neighbour_limits", bytes(neighbour_limits_)}};
  }

  void ignore_velocities() { leapfrog_.ignores_velocities = true; }

  /// From now on each sort also finds these.
  [[nodiscard]] const Key* begin_fine_keys() {
    return fine_keys_.emplace(env_.executor().memory(), particles_.size).keys();
  }

  void configure(const Settings& settings) {
    settings_ = settings;
    external_ = {};
    if (settings.external.is_present()) external_ = {env_.executor().memory(), particles_.size};
    neighbour_limits_ = {};
    if (particles_.gas.is_present() && settings.time.levels > 1)
      neighbour_limits_ = {env_.executor().memory(), particles_.size};
    neighbour_limits_.clear();  // Only gas sets its limit, but checkpoints hold them all.
    leapfrog_.dynamics = {particles_, external_.data(), neighbour_limits(), settings};
    leapfrog_.has_sinks = settings.sinks.radius > 0 && particles_.gas.is_present();
    leapfrog_.box = PeriodicBox::from(settings.box);
    leapfrog_.kinds = SofteningKinds::of(settings.gravity, has_type_);
  }

  /// The first and the last launch of a substep set the gate, so their executor has none.
  template <class Executor>
  void plan(Executor& ungated) {
    const Pace pace{settings_.time.max_step > 0 ? settings_.time.max_step : infinity,
                    static_cast<unsigned>(settings_.time.levels)};
    // The far images' series holds only for particles inside the box, so that must wrap them in every
    // substep.
    const TreeRules rules{leapfrog_.box, leapfrog_.kinds.apart_below,
                          !settings_.box.is_open() && settings_.gravity.is_mutual()};
    ungated.for_each(1, [state = state_, size = particles_.size, pace, rules]
                     STARLING_DEVICE(Index /*only*/) { state->begin(size, pace, rules); });
  }

  template <class Executor>
  void conclude(Executor& ungated, const TreeArrays& tree) {
    ungated.for_each(1, [state = state_, totals = totals_, tree]
                     STARLING_DEVICE(Index /*only*/) { state->end(*totals, tree); });
  }

  void kick_and_drift() {
    env_.executor().for_each(particles_.size,
                             [leapfrog = leapfrog_] STARLING_DEVICE(Index i) { leapfrog.kick_and_drift(i); });
  }

  void sort(const Env& rebuilding) {
    const Env in_vacated = rebuilding.with(sort_room_);
    primitives::sort_pairs(leapfrog_.keys, primitives::counting<Index>(0), particles_.size, sorted_keys_,
                           order_, in_vacated, primitives::SortOrder{0, key_bits});
    if (fine_keys_) {
      fine_keys_->refine(sorted_keys_, order_, FineKeyOfTransit{&state_->cube, leapfrog_.transit},
                         leapfrog_.keys, in_vacated);
    }
    rebuilding.executor().for_each(particles_.size, [leapfrog = leapfrog_, order = order_]
                                   STARLING_DEVICE(Index i) { leapfrog.settle(i, order[i]); });
  }

  void find_external_field(const Subset& active) {
    if (!settings_.external.is_present()) return;
    const ExternalPotential potential{settings_.external, settings_.gravity.constant};
    env_.executor().for_each(active.count, [=, position = particles_.position,
                                            stored = external_.data()] STARLING_DEVICE(Index place) {
      const ExternalField<double> field = potential.at(position[active[place]]);
      stored[active[place]] = {{vector_cast<float>(field.acceleration), static_cast<float>(field.potential)},
                               static_cast<float>(field.rate_squared)};
    });
  }

  void kick(const Subset& active) {
    env_.executor().for_each(active.count,
                             [active, leapfrog = leapfrog_, has_gravity = settings_.gravity.is_mutual()]
                             STARLING_DEVICE(Index place) { leapfrog.kick(active[place], has_gravity); });
  }

  void sum_up(const Subset& active) {
    primitives::reduce(TotalsOfParticle{leapfrog_.dynamics, active}, active.count, totals_, Totals::none(),
                       primitives::Sum{}, env_);
  }

 private:
  void allocate_gas_transit() {
    const std::size_t bytes = particles_.size * GasFields::bytes_per_particle + 8 * BorrowedArena::alignment;
    gas_in_transit_ = {storage_.allocate<std::byte>(bytes), bytes};
    BorrowedArena room(env_.executor().memory(), gas_in_transit_);
    leapfrog_.gas_transit =
        GasFields::from([&]<class T>(T*& array) { array = room.allocate<T>(particles_.size); });
  }

  Env env_;
  ParticleArrays particles_;
  std::array<bool, particle_types> has_type_;
  StepState* state_;
  Settings settings_;
  simt::Arena storage_;
  BorrowedResource sort_room_;
  Key* sorted_keys_;
  Index* order_;
  std::span<std::byte> in_transit_;
  std::span<std::byte> gas_in_transit_;
  Leapfrog leapfrog_{};
  std::optional<FineKeys> fine_keys_;
  primitives::Buffer<ExternalField<float>> external_;
  primitives::Buffer<std::uint32_t> neighbour_limits_;
  Totals* totals_ = storage_.allocate<Totals>(1);
};

}  // namespace starling::sim::detail
