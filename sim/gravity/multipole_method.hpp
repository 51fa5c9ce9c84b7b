// Self-gravity by the fast multipole method, on a tree whose shape is already known.
#pragma once

#include <optional>
#include <stdexcept>

#include "sim/execution/borrowed.hpp"
#include "sim/gravity/cpu_walk.hpp"
#include "sim/gravity/lattice.hpp"
#include "sim/gravity/moments.hpp"
#include "sim/gravity/near_field_kernel.hpp"
#include "sim/tree/climb.hpp"

namespace starling::sim::detail {

/// Up to here there are too few leaves to keep every warp busy.
template <class Executor>
inline constexpr Index few_particles = 200'000;

struct CheckLists {
  ListPool pool;
  Gate* gate;

  STARLING_DEVICE void operator()(Index /*only*/) const {
    if (*pool.chunks_taken > pool.capacity) gate->close(Shortage::interaction_lists, *pool.chunks_taken);
  }
};

template <class Env>
class MultipoleMethod {
 public:
  MultipoleMethod(const Env& env, const ParticleArrays& particles, double total_mass)
      : env_(env), particles_(particles), total_mass_(total_mass) {
    arrays_.gate = particles.gate;
    arrays_.type = particles.type;
    arrays_.level = particles.level;
    arrays_.last_acceleration = particles.last_acceleration;
    arrays_.field = particles.gravity;
  }

  void configure(const Settings& settings) {
    arrays_.supports = Supports<float>::from(settings.gravity);
    const PeriodicBox box = PeriodicBox::from(settings.box);
    arrays_.tolerance = Tolerance::of(settings.gravity.accuracy, box, total_mass_, particles_.size);
    if (box_ == box) return;
    box_ = box;
    images_ = {env_.executor().memory(), box, box.longest_period()};
    arrays_.images = images_.images();
    if (box.is_open()) {
      lattice_.reset();
    } else {
      lattice_.emplace(env_.executor().memory(), particles_, box);
    }
  }

  /// Must follow `configure`.
  void take_room(BorrowedArena& room, const TreeArrays& tree, std::size_t list_chunks) {
    const std::size_t nodes = tree.node_capacity;
    arrays_.tree = tree;
    arrays_.multipoles = {room.allocate<MultipoleStore::Quad>(nodes * MultipoleStore::planes),
                          tree.node_capacity};
    arrays_.strength = room.allocate<Strength>(nodes);
    arrays_.softness = room.allocate<Softness>(nodes);
    arrays_.demand = room.allocate<Demand>(nodes);
    if constexpr (Env::cooperative) {
      const std::size_t chunks = list_chunks + arrays_.images.count;
      if (chunks >= end_of_list) throw std::runtime_error("the interaction lists need more than 512 GiB");
      far_.local = room.allocate<StoredLocal>(nodes);
      far_.lists = room.allocate<NodeLists>(nodes);
      far_.is_done = room.allocate<std::uint32_t>(nodes);
      far_.far_tickets = room.allocate<Index>(1);
      far_.near_tickets = room.allocate<Index>(1);
      far_.pool.chunks_taken = room.allocate<Index>(1);
      far_.pool.images = lattice_ ? room.allocate<Image>(chunks) : nullptr;
      far_.pool.words = room.allocate<Index>(chunks * warp_size);
      far_.pool.capacity = static_cast<Index>(chunks);
    }
  }

  /// Finds the tree's geometry on the way.
  void find_moments() {
    climb(arrays_.tree, MomentVisitor{{arrays_.tree, particles_}, arrays_}, env_.executor());
  }

  /// Changes no particle, so a step whose lists did not fit can be done again.
  void find_far_field(const Subset& nodes) {
    if constexpr (Env::cooperative) {
      const BeginWalk begin{far_, arrays_.tree.node_capacity, arrays_.images.count};
      env_.executor().for_each(begin.items(), begin);
      env_.executor().launch(FarFieldKernel{arrays_, far_, nodes},
                             simt::divide_up(arrays_.tree.node_capacity, FarFieldKernel::warps));
      env_.executor().for_each(1, CheckLists{far_.pool, particles_.gate});
    }
  }

  void find_near_field(const Subset& leaves) {
    if constexpr (!Env::cooperative) {
      find_field_on_cpu(arrays_);
    } else if (particles_.size <= few_particles<typename Env::Executor::Inner>) {
      env_.executor().launch(NearFieldKernel<true>{arrays_, far_, leaves}, arrays_.tree.leaf_capacity);
    } else {
      env_.executor().launch(NearFieldKernel<false>{arrays_, far_, leaves}, arrays_.tree.leaf_capacity);
    }
  }

  [[nodiscard]] const std::optional<Lattice>& lattice() const { return lattice_; }

 private:
  Env env_;
  ParticleArrays particles_;
  double total_mass_;
  std::optional<PeriodicBox> box_;
  ImageTable images_;
  std::optional<Lattice> lattice_;
  GravityArrays arrays_{};
  FarField far_{};
};

}  // namespace starling::sim::detail
