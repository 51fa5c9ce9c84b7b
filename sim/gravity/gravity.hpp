// Self-gravity by the fast multipole method, on a tree that is already built.
#pragma once

#include <stdexcept>

#include "primitives/memory/arena.hpp"
#include "sim/gravity/cpu_walk.hpp"
#include "sim/gravity/moments.hpp"
#include "sim/gravity/near_field_kernel.hpp"
#include "sim/tree/climb.hpp"

namespace starling::sim::detail {

/// Up to here there are too few leaves to keep every warp busy.
template <class Executor>
inline constexpr Index few_particles = 200'000;

template <class Env>
class Gravity {
 public:
  Gravity(Env& env, const ParticleArrays& particles, const TreeArrays& tree, Index list_chunks)
      : env_(env),
        gate_(particles.gate),
        is_small_(particles.size <= few_particles<typename Env::Executor>),
        per_node_(env.executor()),
        lists_(env.executor()) {
    arrays_.type = particles.type;
    arrays_.last_acceleration = particles.last_acceleration;
    arrays_.field = particles.gravity;
    use_tree(tree);
    reserve_lists(list_chunks);
  }

  void configure(const GravitySettings& settings) {
    arrays_.supports = Supports<float>::from(settings);
    arrays_.error_per_source = error_per_source(settings.accuracy);
  }

  /// Must follow every change of the tree's capacity.
  void use_tree(const TreeArrays& tree) {
    const std::size_t nodes = tree.node_capacity;
    per_node_.release_all();
    arrays_.tree = tree;
    arrays_.multipoles = {per_node_.allocate<MultipoleStore::Quad>(nodes * MultipoleStore::planes),
                          tree.node_capacity};
    arrays_.strength = per_node_.allocate<Strength>(nodes);
    arrays_.weakest = per_node_.allocate<float>(nodes);
    if constexpr (Env::cooperative) {
      far_.local = per_node_.allocate<StoredLocal>(nodes);
      far_.lists = per_node_.allocate<NodeLists>(nodes);
      counters_ = per_node_.allocate<Index>(first_done_flag + nodes);
      far_.pool.chunks_taken = counters_ + chunks_taken;
    }
  }

  void reserve_lists(std::size_t chunks) {
    if constexpr (Env::cooperative) {
      if (chunks >= end_of_list) throw std::runtime_error("the interaction lists need more than 512 GiB");
      lists_.release_all();
      far_.pool.words = lists_.allocate<Index>(std::size_t{chunks} * warp_size);
      far_.pool.capacity = static_cast<Index>(chunks);
    }
  }

  void find_moments() { climb(arrays_.tree, MomentVisitor{arrays_}, env_.executor()); }

  /// Changes no particle, so a step whose lists did not fit can be done again.
  void find_far_field() {
    if constexpr (Env::cooperative) {
      const Index nodes = arrays_.tree.node_capacity;
      env_.executor().clear(counters_, (first_done_flag + std::size_t{nodes}) * sizeof(Index));
      env_.executor().launch(
          FarFieldKernel{arrays_, far_, counters_ + far_tickets, counters_ + first_done_flag},
          simt::divide_up(nodes, FarFieldKernel::warps));
      env_.executor().for_each(1, CheckLists{far_.pool, gate_, arrays_.tree.counts});
    }
  }

  void find_near_field() {
    if constexpr (Env::cooperative) {
      if (is_small_) {
        env_.executor().launch(NearFieldKernel<true>{arrays_, far_, counters_ + near_tickets},
                               arrays_.tree.leaf_capacity);
      } else {
        env_.executor().launch(NearFieldKernel<false>{arrays_, far_, counters_ + near_tickets},
                               arrays_.tree.leaf_capacity);
      }
    } else {
      find_field_on_cpu(arrays_);
    }
  }

  struct CheckLists {
    ListPool pool;
    Gate* gate;
    TreeCounts* counts;

    STARLING_DEVICE void operator()(Index /*only*/) const {
      if (*pool.chunks_taken <= pool.capacity) return;
      gate->close(Shortage::interaction_lists, *pool.chunks_taken);
      *counts = {};
    }
  };

 private:
  // Places in `counters_`, a cache line apart.
  static constexpr std::size_t far_tickets = 0;
  static constexpr std::size_t near_tickets = 32;
  static constexpr std::size_t chunks_taken = 64;
  static constexpr std::size_t first_done_flag = 96;

  Env& env_;
  Gate* gate_;
  bool is_small_;
  simt::Arena per_node_;
  simt::Arena lists_;
  GravityArrays arrays_{};
  FarField far_{};
  Index* counters_ = nullptr;
};

}  // namespace starling::sim::detail
