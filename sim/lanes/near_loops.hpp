// A leaf's near list on the CPU, in batches of sources. For the MAC and P2L each lane holds a source, and for
// P2P each holds a target particle.
#pragma once

#include "sim/gravity/fmm/cpu_loops.hpp"
#include "sim/gravity/fmm/mac.hpp"
#include "sim/gravity/fmm/near_source.hpp"
#include "sim/gravity/fmm/p2l.hpp"
#include "sim/lanes/lanes.hpp"

namespace starling::sim::detail {
namespace {  // NOLINT(google-build-namespaces,misc-anonymous-namespace-in-header,cert-dcl59-cpp)

struct TargetGroup {
  Vector<Lanes> offset;
  Lanes inverse_support;
  Lanes place;  ///< In the leaf.
  GravityField<Lanes> field;
};

/// A leaf's active particles. Spare lanes repeat the last.
struct LeafTargets {
  TargetGroup groups[leaf_size / lane_count];
  Index particle[leaf_size];
  Index count = 0;

  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the part in use is filled.
  STARLING_INLINE LeafTargets(const FmmArrays& gravity, Index leaf) {
    const Range range = gravity.tree.particles[leaf];
    for (Index index = range.first; index < range.end(); ++index) {
      if (gravity.particles.is_active(index)) particle[count++] = index;
    }
    for (Index first = 0; first < count; first += lane_count) {
      TargetGroup& group = groups[first / lane_count];
      group.field = GravityField<Lanes>{};
      for (Index lane = 0; lane < lane_count; ++lane) {
        const Index index = particle[minimum(first + lane, count - 1)];
        set_lane(group.offset, lane, gravity.tree.body[index].offset);
        set_lane(group.inverse_support, lane, gravity.supports.inverse_of(gravity.particles.type[index]));
        set_lane(group.place, lane, static_cast<float>(index - range.first));
      }
    }
  }
};

class NearSum {
 public:
  Local<Lanes> local{};
  SoftenedLocal<Lanes> softened{};
  bool has_softened = false;

  /// Begins with the leaf's own particles, so that each finds itself at its own place.
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the part in use is filled.
  STARLING_INLINE NearSum(const FmmArrays& gravity, Index leaf, LeafTargets& targets, float allowed_error)
      : gravity_(gravity),
        targets_(targets),
        leaf_(leaf),
        mac_(NearMac::of(gravity, leaf, allowed_error, gravity.tree.is_sparse()).for_targets(targets.count)),
        own_(gravity.tree.particles[leaf].count) {
    add(NearNode::own(gravity, mac_, leaf), gravity.tree.particles[leaf], home_image);
  }

  STARLING_INLINE void add(SourceNode near) {
    const Range items = NearNode::items_of(gravity_, near.node);
    if (size_ + items.count > capacity) empty_batch();
    const Node centre = gravity_.images.facing(gravity_.tree.node[leaf_], near.image);
    add(NearNode::of(gravity_, mac_, centre, near.node, gravity_.tree.is_sparse()), items, near.image);
  }

  STARLING_INLINE void empty_batch() {
    for (Index slot = size_; slot % lane_count != 0; ++slot) store(slot, {});
    Lists lists;
    for (Index first = 0; first < size_; first += lane_count) sort_out(first, lists);
    for (Index first = 0; first < targets_.count; first += lane_count) {
      TargetGroup& group = targets_.groups[first / lane_count];
      // One running sum over all the batches would round its small terms away.
      GravityField<Lanes> field{};
      for (Index item = 0; item < lists.clear_count; ++item) {
        const Body source = body_in(lists.clear[item]);
        const Vector<Lanes> to_source = splat<Lanes>(source.offset) - group.offset;
        add_newtonian(field, to_source, dot(to_source, to_source), splat<Lanes>(source.mass));
      }
      for (Index item = 0; item < lists.touching_count; ++item)
        add_touching(field, first, lists.touching[item]);
      group.field += field;
    }
    size_ = own_ = 0;
  }

 private:
  static constexpr Index capacity = 256;

  /// The slots that are left for P2P.
  struct Lists {  // NOLINT(cppcoreguidelines-pro-type-member-init)
    Index clear[capacity];
    Index touching[capacity];
    Index clear_count = 0;
    Index touching_count = 0;
  };

  /// With the figures of its `NearNode`.
  template <class Real>
  struct Source {
    Vector<Real> offset;
    Real mass;
    Real p2l_beyond;
    Real clear_beyond;
    Real pair_support;
  };

  struct Origin {
    Index item;
    Index image;
    Reach reach;
  };

  STARLING_INLINE void store(Index slot, const Source<float>& source) {
    set_lane(sources_[slot / lane_count], slot % lane_count, source);
  }
  [[nodiscard]] STARLING_INLINE Body body_in(Index slot) const {
    const auto source = get_lane<Source<float>>(sources_[slot / lane_count], slot % lane_count);
    return {source.offset, source.mass};
  }

  STARLING_INLINE void add(const NearNode node, Range items, Index image) {
    Index slot = size_;
    size_ += items.count;
    for (Index item = items.first; item < items.end(); ++item, ++slot) {
      const Body body = node.place(gravity_, item, node.load(gravity_, item), true);
      store(slot, {body.offset, body.mass, body.mass <= node.heaviest ? node.p2l_beyond : infinity,
                   node.clear_beyond, node.pair_support});
      origins_[slot] = {item, image, node.reach_of(gravity_, item)};
    }
  }

  STARLING_INLINE void sort_out(Index first, Lists& lists) {
    const Source<Lanes>& source = sources_[first / lane_count];
    const Lanes r2 = dot(source.offset, source.offset);
    const auto is_p2l = (source.mass > 0.0F) & (r2 >= source.p2l_beyond);
    const unsigned pairs = lanes_of(~is_p2l & (source.mass > 0.0F));
    const unsigned clear = lanes_of(r2 > source.clear_beyond);
    for (unsigned lanes = pairs & clear; lanes != 0; lanes &= lanes - 1)
      lists.clear[lists.clear_count++] = first + simt::lowest_one(lanes);
    for (unsigned lanes = pairs & ~clear; lanes != 0; lanes &= lanes - 1)
      lists.touching[lists.touching_count++] = first + simt::lowest_one(lanes);
    if (lanes_of(is_p2l) == 0) return;

    // The other lanes add no mass, from far away.
    const Vector<Lanes> from_source{select(is_p2l, -source.offset.x, splat<Lanes>(1)), -source.offset.y,
                                    -source.offset.z};
    const Lanes mass = select(is_p2l, source.mass, Lanes{});
    const Lanes support = source.pair_support;
    if (lanes_of(is_p2l & (r2 < support * support)) == 0) {
      add_p2l(local, mac_.radius, from_source, mass);
    } else {
      has_softened = true;
      add_p2l(local, softened, mac_.radius, from_source, mass, support);
    }
  }

  STARLING_INLINE void add_touching(GravityField<Lanes>& field, Index first, Index slot) const {
    const TargetGroup& group = targets_.groups[first / lane_count];
    const Body source = body_in(slot);
    const auto [support, close] = origins_[slot].reach;
    const Vector<Lanes> to_source = splat<Lanes>(source.offset) - group.offset;
    Lanes r2 = dot(to_source, to_source);
    if (slot < own_) r2 = select(group.place == static_cast<float>(slot), splat<Lanes>(infinity), r2);
    const float reach = maximum(maximum(mac_.support, support), close);
    if (reach < NearMac::narrow_support * mac_.radius && !any_below(r2, splat<Lanes>(reach * reach))) {
      add_newtonian(field, to_source, r2, splat<Lanes>(source.mass));
    } else if (any_below(r2, splat<Lanes>(close * close))) [[unlikely]] {
      field += exact_pairs(first, origins_[slot]);
    } else {
      add_softened(field, to_source, r2, splat<Lanes>(source.mass),
                   minimum(group.inverse_support, splat<Lanes>(1 / support)));
    }
  }

  [[nodiscard]] STARLING_INLINE GravityField<Lanes> exact_pairs(Index first, const Origin& origin) const {
    const Index source = origin.item;
    const Index image = origin.image;
    GravityField<Lanes> exact{};
    for (Index lane = 0; lane < minimum(lane_count, targets_.count - first); ++lane) {
      const Index target = targets_.particle[first + lane];
      if (target == source && image == home_image) continue;
      GravityField<float> pair{};
      add_close_pair(pair, gravity_.exact_point(target, image), gravity_.exact_point(source));
      set_lane(exact, lane, pair);
    }
    return exact;
  }

  const FmmArrays& gravity_;
  LeafTargets& targets_;
  Index leaf_;
  NearMac mac_;
  Index own_;
  Index size_ = 0;
  Source<Lanes> sources_[capacity / lane_count];
  Origin origins_[capacity];
};

}  // namespace
}  // namespace starling::sim::detail
