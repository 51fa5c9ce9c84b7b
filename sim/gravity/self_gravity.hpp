// The particles' gravity on each other: by the fast multipole method, by a direct sum, or not at all.
#pragma once

#include <optional>

#include "sim/gravity/multipole_method.hpp"
#include "sim/gravity/pairs/direct_sum.hpp"
#include "sim/tree/tree.hpp"

namespace starling::sim::detail {

template <class Env>
class SelfGravity {
 public:
  SelfGravity(const Env& env, Tree<Env>& tree, const Domain<Env>& domain, ActiveSets<Env>& active,
              const SystemScale& scale, std::size_t list_chunks)
      : env_(env),
        tree_(tree),
        domain_(domain),
        active_(active),
        multipoles_(env, tree.arrays(), domain, active, scale, list_chunks) {}

  void reserve_lists(std::size_t chunks) { multipoles_.reserve_lists(chunks); }

  /// The upsweep comes first. It also finds the tree's geometry, which is needed even with no gravity.
  void add_stages(StageList& list, const ParticleArrays& particles, const Settings& settings) {
    const bool uses_fmm = settings.gravity.is_mutual() && settings.gravity.method == GravityMethod::tree;
    tree_.finds_geometry_in(
        list, uses_fmm ? multipoles_.add_upsweep(list)
                       : list.add("upsweep", &StageTimes::moments, [this](const ParticleArrays& p) {
                           domain_.upsweep(GeometryVisitor{tree_.arrays(), p});
                         }));
    active_.add_stage(list, particles, settings.time.may_use_levels(), uses_fmm);

    direct_.reset();
    if (uses_fmm) {
      multipoles_.add_downward_pass(list, settings);
    } else if (settings.gravity.is_mutual()) {
      direct_.emplace(env_.executor().memory(), settings);
      list.add("direct sum", &StageTimes::near_field,
               [this](const ParticleArrays& p) {
                 direct_->store_gravity(p, active_.particles(), direct_sums_, env_.executor());
               })
          .reads({"position", "mass", "type", "active particles"})
          .borrows("direct sums", {room_for(direct_sums_, particles.capacity)})
          .writes({"gravity"});
    } else {
      list.add("no gravity", &StageTimes::moments, [this](const ParticleArrays& p) { clear(p); })
          .reads({"active particles"})
          .writes({"gravity"});
    }
  }

  void clear(const ParticleArrays& particles) const {
    const Subset targets = active_.particles();
    env_.executor().for_each(targets.count, [targets, gravity = particles.gravity]
                             STARLING_DEVICE(Index place) { gravity[targets[place]] = {}; });
  }

 private:
  Env env_;
  Tree<Env>& tree_;
  const Domain<Env>& domain_;
  ActiveSets<Env>& active_;
  MultipoleMethod<Env> multipoles_;
  std::optional<DirectSum> direct_;
  GravityField<double>* direct_sums_ = nullptr;
};

}  // namespace starling::sim::detail
