// Hands the sources of a leaf's near list to the lanes of a warp, 32 at a time. Where several warps share the
// leaf, each gets a part of them.
#pragma once

#include "sim/gravity/fmm/near_source.hpp"
#include "sim/gravity/fmm/node_lists.hpp"

namespace starling::sim::detail {

template <unsigned warps_per_leaf>
class NearStream {
 public:
  struct Source {
    Body body;
    Index item;
    const NearNode& node;
  };

  /// `nodes` is room for a chunk, in shared memory.
  STARLING_DEVICE NearStream(const FmmArrays& gravity, const ListPool& pool, const NearMac& mac,
                             NearNode* nodes, Index leaf, Index list)
      : gravity_(gravity), pool_(pool), mac_(mac), nodes_(nodes), leaf_(leaf), chunk_(list) {}

  template <class Context>
  STARLING_DEVICE bool has_more(const Context& context) {
    while (!is_loaded_ && chunk_ != end_of_list) begin_chunk(context);
    return is_loaded_;
  }

  /// Spare lanes get a source with no mass.
  template <class Context>
  STARLING_DEVICE Source next(const Context& context) {
    const NearNode& node = nodes_[taken_.from_lane];
    const Body now = node.moved_on(gravity_, taken_.item, body_, may_lag());
    const Source source{{now.offset + node.shift, now.mass}, taken_.item, node};
    load(context, warps_per_chunk - 1);  // on its way from memory while these are summed
    return source;
  }

 private:
  static constexpr unsigned warps_per_chunk = warps_per_leaf > 1 ? 4 : 1;

  [[nodiscard]] STARLING_DEVICE bool may_lag() const {
    return warps_per_leaf > 1 && gravity_.tree.is_sparse();
  }

  template <class Context>
  STARLING_DEVICE void begin_chunk(const Context& context) {
    const unsigned share = context.warp() % warps_per_leaf;
    const Index image = pool_.image_of(chunk_);
    const Index marked = pool_.read(context, chunk_);
    if (turn_++ % (warps_per_leaf / warps_per_chunk) != share / warps_per_chunk) return;
    Range items{};
    context.sync_warp();
    if (marked != no_node) {
      items = NearNode::items_of(gravity_, marked);
      nodes_[context.lane()] = NearNode::of(
          gravity_, mac_, gravity_.images.facing(gravity_.tree.node[leaf_], image), marked, may_lag());
    }
    context.sync_warp();
    balancer_ = LoadBalancer(context, items);
    load(context, share % warps_per_chunk);
  }

  template <class Context>
  STARLING_DEVICE void load(const Context& context, unsigned skipped) {
    balancer_.skip(context, skipped);
    is_loaded_ = balancer_.remaining() > 0;
    taken_ = balancer_.next(context);
    body_.mass = 0;
    if (taken_.item != no_node) body_ = nodes_[taken_.from_lane].load(gravity_, taken_.item);
  }

  const FmmArrays& gravity_;
  const ListPool& pool_;
  const NearMac& mac_;
  NearNode* nodes_;
  Index leaf_;
  Index chunk_;
  unsigned turn_ = 0;
  LoadBalancer balancer_;
  LoadBalancer::Share taken_{};
  Body body_{};
  bool is_loaded_ = false;
};

}  // namespace starling::sim::detail
