// A leaf's near list on the CPU, in batches of sources. For P2L each lane holds a source, and for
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
  CentredBox box;

  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the part in use is filled.
  STARLING_INLINE LeafTargets(const FmmArrays& gravity, Index leaf) {
    const Range range = gravity.tree.particles[leaf];
    auto bounds = Box<float>::empty();
    for (Index index = range.first; index < range.end(); ++index) {
      if (!gravity.particles.is_active(index)) continue;
      particle[count++] = index;
      bounds = Enclose{}(bounds, Box<float>::around(gravity.tree.body[index].offset));
    }
    box = CentredBox::of(bounds);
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
    Index longest = 0;
    for (const Index size : sizes_) longest = maximum(longest, size);
    if (longest + items.count > capacity) empty_batch();
    const Node centre = gravity_.images.facing(gravity_.tree.node[leaf_], near.image);
    add(NearNode::of(gravity_, mac_, centre, near.node, gravity_.tree.is_sparse()), items, near.image);
  }

  STARLING_INLINE void empty_batch() {
    sum_p2l(newtonian_p2l, [&](const Vector<Lanes>& from_source, Lanes mass, Lanes /*support*/)
                               STARLING_INLINE_LAMBDA { add_p2l(local, mac_.radius, from_source, mass); });
    sum_p2l(softened_p2l,
            [&](const Vector<Lanes>& from_source, Lanes mass, Lanes support) STARLING_INLINE_LAMBDA {
              has_softened = true;
              add_p2l(local, softened, mac_.radius, from_source, mass, support);
            });
    for (Index first = 0; first < targets_.count; first += lane_count) {
      TargetGroup& group = targets_.groups[first / lane_count];
      // One running sum over all the batches would round its small terms away.
      GravityField<Lanes> field{};
      for (Index slot = 0; slot < sizes_[clear]; ++slot) {
        const Body& source = bodies_[clear][slot];
        const Vector<Lanes> to_source = splat<Lanes>(source.offset) - group.offset;
        add_newtonian(field, to_source, dot(to_source, to_source), splat<Lanes>(source.mass));
      }
      for (Index slot = 0; slot < sizes_[in_shell]; ++slot) {
        const Body& source = bodies_[in_shell][slot];
        add_outside_core(field, splat<Lanes>(source.offset) - group.offset, splat<Lanes>(source.mass),
                         minimum(group.inverse_support, splat<Lanes>(inverse_supports_[slot])));
      }
      for (Index slot = 0; slot < sizes_[touching]; ++slot) add_touching(field, first, slot);
      group.field += field;
    }
    for (Index& size : sizes_) size = 0;
    own_ = 0;
  }

 private:
  static constexpr Index capacity = 256;

  /// The lists of a batch.
  enum Use : std::uint8_t { clear, in_shell, touching, newtonian_p2l, softened_p2l, uses };

  struct Touch {
    Index item;
    Index image;
    float inverse_support;
    float close_squared;
    float reach_squared;  ///< Zero where the softening is too wide for a test to pay.
  };

  STARLING_INLINE void add(const NearNode node, Range items, Index image) {
    const Body* bodies = gravity_.tree.body + (items.first < cloud_mark ? items.first : 0);
    Body found[leaf_size];
    if (items.first >= cloud_mark || node.age > 0) [[unlikely]] {
      for (Index place = 0; place < items.count; ++place) {
        const Index item = items.first + place;
        found[place] = node.moved_on(gravity_, item, node.load(gravity_, item), true);
      }
      bodies = found;
    }

    // Which side of the cut a source lies on cannot be foretold, so it is written to both, and counted in
    // one.
    using Quad [[gnu::vector_size(sizeof(Body))]] = float;
    const Quad shift{node.shift.x, node.shift.y, node.shift.z, 0};
    Index clears = sizes_[clear];
    Index shells = sizes_[in_shell];
    Index touches = sizes_[touching];
    Index newtonians = sizes_[newtonian_p2l];
    for (Index item = items.first; item < items.end(); ++item) {
      const Quad moved = __builtin_bit_cast(Quad, *bodies++) + shift;
      const Quad squares = moved * moved;
      const float r2 = squares[0] + squares[1] + squares[2];
      const bool is_p2l = (r2 >= node.p2l_beyond) & (moved[3] <= node.heaviest);
      // In one piece: a load of a body that was stored in parts would have to wait for them.
      const auto put = [&](Use use, Index slot)
                           STARLING_INLINE_LAMBDA { std::memcpy(&bodies_[use][slot], &moved, sizeof(Body)); };
      if (r2 > node.clear_beyond) [[likely]] {
        put(clear, clears);
        put(newtonian_p2l, newtonians);
        clears += static_cast<Index>(!is_p2l);
        newtonians += static_cast<Index>(is_p2l);
      } else if (is_p2l && r2 >= node.pair_support * node.pair_support) {
        put(newtonian_p2l, newtonians++);
      } else if (is_p2l) {
        supports_[sizes_[softened_p2l]] = node.pair_support;
        put(softened_p2l, sizes_[softened_p2l]++);
      } else {
        const PairLaw law = node.law_at(targets_.box.gap_squared({moved[0], moved[1], moved[2]}));
        const auto [support, close] = node.reach_of(gravity_, item);
        const float reach = maximum(maximum(mac_.support, support), close);
        inverse_supports_[shells] = 1 / support;
        touches_[touches] = {item, image, 1 / support, close * close,
                             reach < NearMac::narrow_support * mac_.radius ? reach * reach : 0};
        put(clear, clears);
        put(in_shell, shells);
        put(touching, touches);
        clears += static_cast<Index>(law == PairLaw::newtonian);
        shells += static_cast<Index>(law == PairLaw::outside_core);
        touches += static_cast<Index>(law == PairLaw::any);
      }
    }
    sizes_[in_shell] = shells;
    sizes_[touching] = touches;
    sizes_[clear] = clears;
    sizes_[newtonian_p2l] = newtonians;
  }

  /// Spare lanes repeat the last source, with no mass.
  template <class Add>
  STARLING_INLINE void sum_p2l(Use use, const Add& add_sources) {
    for (Index slot = sizes_[use]; slot % lane_count != 0; ++slot) {
      bodies_[use][slot] = {bodies_[use][slot - 1].offset, 0};
      if (use == softened_p2l) supports_[slot] = supports_[slot - 1];
    }
    for (Index first = 0; first < sizes_[use]; first += lane_count) {
      Series<Lanes, 4> sources;
      Lanes support{};
      for (Index lane = 0; lane < lane_count; ++lane) {
        set_lane(sources, lane, bodies_[use][first + lane]);
        if (use == softened_p2l) set_lane(support, lane, supports_[first + lane]);
      }
      add_sources(-Vector<Lanes>{sources[0], sources[1], sources[2]}, sources[3], support);
    }
  }

  STARLING_INLINE void add_touching(GravityField<Lanes>& field, Index first, Index slot) const {
    const TargetGroup& group = targets_.groups[first / lane_count];
    const Body& source = bodies_[touching][slot];
    const Touch& touch = touches_[slot];
    const Vector<Lanes> to_source = splat<Lanes>(source.offset) - group.offset;
    Lanes r2 = dot(to_source, to_source);
    if (slot < own_) r2 = select(group.place == static_cast<float>(slot), splat<Lanes>(infinity), r2);
    if (touch.reach_squared > 0 && !any_below(r2, splat<Lanes>(touch.reach_squared))) {
      add_newtonian(field, to_source, r2, splat<Lanes>(source.mass));
    } else if (touch.close_squared > 0 && any_below(r2, splat<Lanes>(touch.close_squared))) [[unlikely]] {
      field += exact_pairs(first, touch.item, touch.image);
    } else {
      add_softened(field, to_source, r2, splat<Lanes>(source.mass),
                   minimum(group.inverse_support, splat<Lanes>(touch.inverse_support)));
    }
  }

  [[nodiscard]] STARLING_INLINE GravityField<Lanes> exact_pairs(Index first, Index source,
                                                                Index image) const {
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
  Index sizes_[uses] = {};
  Body bodies_[uses][capacity];
  Touch touches_[capacity];
  float inverse_supports_[capacity];  ///< For `in_shell`.
  float supports_[capacity];          ///< For `softened_p2l`.
};

}  // namespace
}  // namespace starling::sim::detail
