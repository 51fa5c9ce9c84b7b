// Gives a child to each particle that has asked for one. That happens just before a sort, for which the plan
// has made sure of spare slots. Children are numbered in the order of their parents, so runs repeat. No
// built-in physics asks for children, since gas turns into stars whole; `Driver::extend` adds this stage.
#pragma once

#include "primitives/compact/select.hpp"
#include "sim/execution/download.hpp"
#include "sim/particles/field_table.hpp"
#include "sim/stages/stage.hpp"

namespace starling::sim::detail {

struct WantsChild {
  ParticleArrays particles;

  STARLING_INLINE bool operator()(Index i) const {
    return particles.wants_child[i] && !particles.is_removed(i);
  }
};

template <class Divide>
struct SpawnChild {
  ParticleArrays particles;
  const Index* parents;
  std::uint64_t on_lower_ranks;
  Divide divide;

  STARLING_DEVICE void operator()(Index number) const {
    const Population population = *particles.population;
    const Index parent = parents[number];
    const Index child = population.owned + number;
    const ParticleType type = particles.type[parent];
    particles.wants_child[parent] = false;
    copy_fields<Life::in_record>(particles, parent, particles, child, type);
    copy_fields<Life::lasting>(particles, parent, particles, child, type);
    copy_fields<Life::derived>(particles, parent, particles, child, type);
    const std::uint64_t origin = population.numbered + on_lower_ranks + number;
    particles.origin[child] = static_cast<Index>(origin);
    if (particles.long_origin != nullptr) particles.long_origin[child] = origin;
    if (particles.id != nullptr) particles.id[child] = origin + population.id_offset;
    divide(particles, parent, child);
  }
};

struct CountChildren {
  Population* population;
  const Index* children;
  std::uint64_t elsewhere;

  STARLING_DEVICE void operator()(Index /*only*/) const {
    population->owned += *children;
    population->elsewhere += elsewhere;
    population->numbered += *children + elsewhere;
    population->children_wanted = 0;
  }
};

/// A child starts as a copy of its parent, with a new origin and ID. Then divide(particles, parent, child)
/// shares out the mass, and sets whatever else differs.
template <class Env, class Divide>
class Spawning {
 public:
  Spawning(const Env& env, Divide divide, const Communicator& ranks)
      : env_(env), divide_(divide), ranks_(ranks) {}

  void add_stage(StageList& list, const ParticleArrays& particles) {
    list.add_after("plan", "spawn", [this](const ParticleArrays& p) { spawn(p); })
        .runs(Runs::when_rebuilding)
        .changes({every_field})
        .borrows("parents", {room_for(parents_, particles.most_owned), room_for(children_, 1)})
        .is_safe_to_repeat();  // no wish is left the second time
  }

 private:
  void spawn(const ParticleArrays& particles) const {
    const auto children = primitives::stored(children_, particles.most_owned);
    primitives::select_if(primitives::counting<Index>(0), particles.owned(), parents_, children,
                          WantsChild{particles}, env_);
    const Slices slices =
        ranks_.slices_with(ranks_.is_alone() ? 0 : downloaded(env_.executor().memory(), children_));
    env_.executor().for_each(children, SpawnChild<Divide>{particles, parents_, slices.own().first, divide_});
    env_.executor().for_each(
        1, CountChildren{particles.population, children_, slices.total() - slices.own().size()});
  }

  Env env_;
  Divide divide_;
  Communicator ranks_;
  Index* parents_ = nullptr;
  Index* children_ = nullptr;
};

}  // namespace starling::sim::detail
