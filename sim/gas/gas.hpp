// Smoothed particle hydrodynamics, on a tree that is already built.
#pragma once

#include "primitives/memory/arena.hpp"
#include "sim/gas/neighbour_kernel.hpp"
#include "sim/lanes/lane_loops.hpp"
#include "sim/settings.hpp"
#include "sim/tree/climb.hpp"

namespace starling::sim::detail {

struct ReachVisitor {
  GasArrays gas;

  STARLING_INLINE void visit_leaf(Index node, Range particles) const {
    gas.reach[node] = largest(gas.particles.smoothing_length, particles);
  }
  STARLING_INLINE void visit_parent(Index node, Range children) const {
    gas.reach[node] = largest(gas.reach, children);
  }

  STARLING_INLINE static float largest(const float* values, Range range) {
    float result = 0;
    for (Index item = range.first; item < range.end(); ++item) result = maximum(result, values[item]);
    return result;
  }
};

template <class Env>
class Gas {
 public:
  Gas(Env& env, const ParticleArrays& particles, const TreeArrays& tree)
      : env_(env), storage_(env.executor()) {
    arrays_.particles = particles;
    use_tree(tree);
  }

  void configure(const GasSettings& settings) {
    arrays_.gamma = static_cast<float>(settings.gamma);
    arrays_.neighbours = static_cast<float>(settings.neighbours);
    arrays_.viscosity = static_cast<float>(settings.viscosity);
  }

  /// Must follow every change of the tree's capacity.
  void use_tree(const TreeArrays& tree) {
    storage_.release_all();
    arrays_.tree = tree;
    arrays_.velocity = storage_.allocate<Vector3f>(arrays_.particles.size);
    arrays_.thermodynamics = storage_.allocate<GasThermodynamics>(arrays_.particles.size);
    arrays_.reach = storage_.allocate<float>(tree.node_capacity);
    tickets_ = storage_.allocate<Index>(1);
  }

  void find_density() {
    const GasArrays gas = arrays_;
    env_.executor().for_each(gas.particles.count(), [=] STARLING_DEVICE(Index i) {
      gas.velocity[i] = vector_cast<float>(gas.particles.velocity[i]) + gas.particles.gas[i].velocity_lead;
    });
    run(DensityPass{gas}, lane_loops().density);
  }

  void find_forces() {
    climb(arrays_.tree, ReachVisitor{arrays_}, env_.executor());
    run(ForcePass{arrays_}, lane_loops().gas_forces);
  }

 private:
  template <class Pass>
  void run(const Pass& pass, [[maybe_unused]] void (*on_cpu)(const Pass&, Index)) {
    if constexpr (Env::cooperative) {
      env_.executor().clear(tickets_, sizeof(Index));
      env_.executor().launch(NeighbourKernel<Pass>{pass, tickets_},
                             simt::divide_up(arrays_.tree.leaf_capacity, NeighbourKernel<Pass>::warps));
    } else {
      env_.executor().for_each_task(arrays_.tree.leaves().value(),
                                    [&](Index leaf) { on_cpu(pass, arrays_.tree.leaf_node[leaf]); });
    }
  }

  Env& env_;
  simt::Arena storage_;
  GasArrays arrays_{};
  Index* tickets_ = nullptr;
};

}  // namespace starling::sim::detail
