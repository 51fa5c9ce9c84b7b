// The fast multipole method (FMM), on a tree whose shape is already known:
//
//   upsweep      P2M in the leaves, and M2M up to the root
//   far field    a dual tree walk by the MAC, with M2L and L2L
//   near field   P2P, P2L, M2P and L2P at each leaf's particles
#pragma once

#include <optional>
#include <stdexcept>

#include "sim/domains/domain.hpp"
#include "sim/gravity/far_images/far_images.hpp"
#include "sim/gravity/fmm/close_field_kernel.hpp"
#include "sim/gravity/fmm/cpu_walk.hpp"
#include "sim/gravity/fmm/gravity_demand.hpp"
#include "sim/gravity/fmm/moments.hpp"
#include "sim/gravity/fmm/root_walk_kernel.hpp"
#include "sim/particles/system_scale.hpp"
#include "sim/tree/active_sets.hpp"
#include "sim/tree/upsweep.hpp"

namespace starling::sim::detail {

/// Up to here there are too few leaves to keep every warp busy. Tests lower it for the emulated executor.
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
  MultipoleMethod(const Env& env, const TreeArrays& tree, const Domain<Env>& domain,
                  const ActiveSets<Env>& active, const SystemScale& scale, std::size_t list_chunks)
      : env_(env), tree_(tree), domain_(domain), active_(active), scale_(scale), list_chunks_(list_chunks) {}

  void reserve_lists(std::size_t chunks) { list_chunks_ = chunks; }

  Stage& add_upsweep(StageList& list) {
    const std::size_t nodes = tree_.node_capacity;
    fmm_.multipoles.plane_size = tree_.node_capacity;
    return list
        .add("upsweep", &StageTimes::moments,
             [this](const ParticleArrays& p) { domain_.upsweep(MomentVisitor{{tree_, p}, arrays_for(p)}); })
        .reads({"type", "last_acceleration"})
        .borrows("multipoles", {room_for(fmm_.multipoles.quads, nodes, MultipoleStore::planes),
                                room_for(fmm_.source_mac, nodes), room_for(fmm_.target_mac, nodes),
                                room_for(fmm_.cloud, nodes)});
  }

  /// On the CPU one walk does the far field and the near field, and its lists are on the heap.
  void add_downward_pass(StageList& list, const Settings& settings) {
    configure(settings);
    const ArrayNames sources{"position", "mass",     "velocity",   "type",
                             "level",    "geometry", "multipoles", "active leaves"};
    if constexpr (Env::cooperative) {
      list.add("far field", &StageTimes::far_field, [this](const ParticleArrays& p) { find_far_field(p); })
          .reads(sources)
          .reads({"active nodes"})
          .borrows("interaction lists", room_for_lists())
          .may_run_out_of_room()
          .needs_other_ranks();
    }
    Stage& near = list.add("near field", &StageTimes::near_field,
                           [this](const ParticleArrays& p) { find_near_field(p); })
                      .reads(sources)
                      .writes({"gravity"});
    Env::cooperative ? near.reads({"interaction lists"}) : near.needs_other_ranks();
    if (!far_images_) return;
    list.add("far images' series", &StageTimes::far_field,
             [this](const ParticleArrays& p) {
               far_images_->find_series(arrays_for(p), env_, domain_.ranks());
             })
        .runs(Runs::when_rebuilding)
        .reads({"position", "mass", "geometry", "multipoles"})
        .borrows("tiles of the box", far_images_->rooms(tree_));
    list.add("far images", &StageTimes::far_field,
             [this](const ParticleArrays& p) {
               far_images_->add_gravity(p, active_.particles(), env_.executor());
             })
        .reads({"position", "active particles"})
        .changes({"gravity"});
  }

 private:
  void configure(const Settings& settings) {
    has_levels_ = settings.time.may_use_levels();
    fmm_.supports = Supports<float>::from(settings.gravity);
    const PeriodicBox box = PeriodicBox::from(settings.box);
    fmm_.tolerance = Tolerance::of(settings.gravity.accuracy, box, scale_, settings.cosmology.expands());
    if (box_ == box) return;
    box_ = box;
    images_ = {env_.executor().memory(), box, box.longest_period()};
    fmm_.images = images_.images();
    far_images_.reset();
    if (!box.is_open()) far_images_.emplace(env_.executor().memory(), scale_.particles, box);
  }

  std::vector<Room> room_for_lists() {
    const std::size_t nodes = tree_.node_capacity;
    const std::size_t chunks = list_chunks_ + fmm_.images.count;
    if (chunks >= end_of_list) throw std::runtime_error("the interaction lists need more than 512 GiB");
    far_.pool.capacity = static_cast<Index>(chunks);
    return {room_for(far_.local, nodes),
            room_for(far_.lists, nodes),
            room_for(far_.is_ready, nodes),
            room_for(far_.far_tickets, 1),
            room_for(far_.near_tickets, 1),
            room_for(far_.close_leaves, tree_.leaf_capacity),
            room_for(far_.close_count, 1),
            room_for(far_.pool.chunks_taken, 1),
            room_for(far_.pool.images, far_images_ ? chunks : 0),
            room_for(far_.pool.words, chunks * warp_size)};
  }

  [[nodiscard]] FmmArrays arrays_for(const ParticleArrays& particles) const {
    FmmArrays arrays = fmm_;
    arrays.tree = tree_;
    arrays.particles = particles;
    return arrays;
  }

  /// The length of the lists measures the work, whatever the accuracy and the box.
  [[nodiscard]] std::uint64_t slices() const { return simt::divide_up(list_chunks_, 1U << 22U); }

  void find_far_field(const ParticleArrays& particles) const {
    if (!domain_.import_for(GravityDemand{arrays_for(particles)})) return;
    // A small grid, since few nodes may be active.
    env_.executor().for_each(BeginWalk::threads,
                             BeginWalk{far_, active_.nodes(), active_.leaves(), fmm_.images.count});
    launch_in_slices(env_.executor(),
                     FarFieldKernel{arrays_for(particles), far_, active_.nodes(), {far_.far_tickets}},
                     slices(), simt::divide_up(tree_.node_capacity, FarFieldKernel::warps));
    if (has_levels_) {
      env_.executor().launch(RootWalkKernel{arrays_for(particles), far_, active_.nodes(), active_.leaves()},
                             tree_.leaf_capacity);
    }
    env_.executor().for_each(1, CheckLists{far_.pool, particles.gate});
  }

  void find_near_field(const ParticleArrays& particles) const {
    const FmmArrays arrays = arrays_for(particles);
    if constexpr (!Env::cooperative) {
      if (domain_.import_for(GravityDemand{arrays})) find_field_on_cpu(arrays);
    } else {
      // How many leaves are active is known only on the device, so with block steps all the kernels are
      // launched. When all are active they choose as shared steps do, so that the bits are the same.
      const Subset leaves = active_.leaves();
      constexpr Index few = few_particles<typename Env::Executor::Inner>;
      const bool is_small = scale_.particles <= few;
      constexpr Index fewest_leaves = few / 500;
      const bool may_be_tiny = has_levels_ || scale_.particles <= fewest_leaves * leaf_size;
      LeafSharing sharing{may_be_tiny ? fewest_leaves : 0, has_levels_ ? few / leaf_size : 0};
      if (is_small) sharing.by_4 = ~Index{0};
      const Tickets tickets{far_.near_tickets};
      const auto launch = [&](const auto& kernel, std::uint64_t in_slices) {
        launch_in_slices(env_.executor(), kernel, in_slices, tree_.leaf_capacity);
      };
      if (may_be_tiny) launch(NearFieldKernel<12>{arrays, far_, leaves, sharing, tickets}, 1);
      if (is_small || has_levels_)
        launch(NearFieldKernel<4>{arrays, far_, leaves, sharing, tickets}, slices() / 4 + 1);
      if (!is_small) launch(NearFieldKernel<1>{arrays, far_, leaves, sharing, tickets}, slices());
      env_.executor().launch(CloseFieldKernel{arrays, far_}, tree_.leaf_capacity);
    }
  }

  Env env_;
  const TreeArrays& tree_;
  const Domain<Env>& domain_;
  const ActiveSets<Env>& active_;
  const SystemScale& scale_;
  std::size_t list_chunks_;
  bool has_levels_ = false;
  std::optional<PeriodicBox> box_;
  ImageTable images_;
  std::optional<FarImages> far_images_;
  FmmArrays fmm_{};
  FarField far_{};
};

}  // namespace starling::sim::detail
