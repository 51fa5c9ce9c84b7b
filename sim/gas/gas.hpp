// Smoothed particle hydrodynamics, on a tree that is already built.
#pragma once

#include "sim/execution/borrowed.hpp"
#include "sim/gas/neighbour_kernel.hpp"
#include "sim/lanes/lane_loops.hpp"
#include "sim/settings.hpp"
#include "sim/tree/climb.hpp"

namespace starling::sim::detail {

struct ReachVisitor {
  GasArrays gas;

  template <class Team>
  STARLING_INLINE void visit_leaf(const Team& team, Index node, Range particles) const {
    store_largest<leaf_size>(team, node, gas.particles.smoothing_length, particles);
  }

  template <class Team>
  STARLING_INLINE void visit_parent(const Team& team, Index node, Range children) const {
    store_largest<most_children>(team, node, gas.reach, children);
  }

  template <Index most, class Team>
  STARLING_INLINE void store_largest(const Team& team, Index node, const float* values, Range range) const {
    float largest = 0;
    team.template for_each<most>(range, [&](Index item, bool /*is_new*/) STARLING_INLINE_LAMBDA {
      largest = maximum(largest, values[item]);
    });
    largest = team.combine(largest, primitives::Max{});
    if (team.leads()) gas.reach[node] = largest;
  }
};

template <class Env>
class Gas {
 public:
  Gas(const Env& env, const ParticleArrays& particles) : env_(env) { arrays_.particles = particles; }

  void configure(const Settings& settings) {
    arrays_.gamma = static_cast<float>(settings.gas.gamma);
    arrays_.neighbours = static_cast<float>(settings.gas.neighbours);
    arrays_.viscosity = static_cast<float>(settings.gas.viscosity);
    const PeriodicBox box = PeriodicBox::from(settings.box);
    images_ = {env_.executor().memory(), box, box.shortest_period()};
    arrays_.images = images_.images();
    arrays_.longest_reach = static_cast<float>(box.shortest_period());
  }

  void take_room(BorrowedArena& room, const TreeArrays& tree) {
    arrays_.tree = tree;
    arrays_.velocity = room.allocate<Vector3f>(arrays_.particles.size);
    arrays_.thermodynamics = room.allocate<GasThermodynamics>(arrays_.particles.size);
    arrays_.reach = room.allocate<float>(tree.node_capacity);
    tickets_ = room.allocate<Index>(2);
  }

  void find_density() {
    const GasArrays gas = arrays_;
    env_.executor().for_each(gas.particles.size, [=, tickets = tickets_] STARLING_DEVICE(Index i) {
      if (i == 0) tickets[0] = tickets[1] = 0;
      gas.velocity[i] = vector_cast<float>(gas.particles.velocity[i]) + gas.particles.gas[i].velocity_lead;
    });
    run(DensityPass{gas}, tickets_, lane_loops().density);
  }

  void find_forces() {
    climb(arrays_.tree, ReachVisitor{arrays_}, env_.executor());
    run(ForcePass{arrays_}, tickets_ + 1, lane_loops().gas_forces);
  }

 private:
  template <class Pass>
  void run(const Pass& pass, [[maybe_unused]] Index* tickets,
           [[maybe_unused]] void (*on_cpu)(const Pass&, Index)) {
    if constexpr (Env::cooperative) {
      env_.executor().launch(NeighbourKernel<Pass>{pass, tickets},
                             simt::divide_up(arrays_.tree.leaf_capacity, NeighbourKernel<Pass>::warps));
    } else {
      env_.executor().for_each_task(arrays_.tree.leaves().value(),
                                    [&](Index leaf) { on_cpu(pass, arrays_.tree.leaf_node[leaf]); });
    }
  }

  Env env_;
  ImageTable images_;
  GasArrays arrays_{};
  Index* tickets_ = nullptr;
};

}  // namespace starling::sim::detail
