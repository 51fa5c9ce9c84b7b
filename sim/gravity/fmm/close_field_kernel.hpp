// Finds the near field again, from the positions themselves, for the leaves in which `NearFieldKernel` has
// met a pair too close for single precision. They are few, so a block takes one: a target to a lane, and a
// share of the sources to each warp.
#pragma once

#include "sim/gravity/fmm/near_field_kernel.hpp"

namespace starling::sim::detail {

struct CloseFieldKernel {
  static constexpr unsigned warps = 8;
  static constexpr unsigned threads = warps * warp_size;
  static constexpr unsigned blocks_per_multiprocessor = 2;

  struct Shared {
    StoredGravity shares[warps][warp_size];
  };

  FmmArrays gravity;
  FarField far;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    for (Index item = context.block(); item < *far.close_count; item += context.blocks()) {
      const Index leaf = far.close_leaves[item];
      const Range range = gravity.tree.particles[leaf];
      const Index particle = range.first + minimum(context.lane(), range.count - 1);
      const Vector3f offset = gravity.tree.body[particle].offset;
      GravityField<float> field = m2p<warps>(context, gravity, far, leaf, offset, warp_size);
      if (context.warp() == 0)
        add_local(field, l2l<1>(far.local[leaf], gravity.tree.node[leaf].radius, offset, 0));
      if (context.warp() == warps - 1) field += p2p(context, particle, leaf, home_image);
      for (Index chunk = far.lists[leaf].of_leaf.near; chunk != end_of_list;) {
        const Index image = far.pool.image_of(chunk);
        const Index sources = far.pool.read(context, chunk);
        const unsigned size = simt::count_ones(context.ballot(sources != no_node));
        for (unsigned lane = context.warp(); lane < size; lane += warps)
          field += p2p(context, particle, simt::shuffle(context, sources, lane), image);
      }

      context.sync_block();
      shared.shares[context.warp()][context.lane()] = {field};
      context.sync_block();
      if (context.thread() >= range.count || !gravity.particles.is_active(particle)) continue;
      for (unsigned warp = 1; warp < warps; ++warp) field += shared.shares[warp][context.lane()];
      gravity.particles.gravity[particle] = {field};
    }
  }

 private:
  template <class Context>
  [[nodiscard]] STARLING_DEVICE GravityField<float> p2p(const Context& context, Index particle, Index marked,
                                                        Index image) const {
    const ExactPoint target = gravity.exact_point(particle, image);
    const Range sources = NearNode::items_of(gravity, marked);
    const Index own = minimum(context.lane(), sources.count - 1);
    const ExactPoint loaded = marked >= cloud_mark ? exact_cloud_point(marked - cloud_mark, own)
                                                   : gravity.exact_point(sources.first + own);
    GravityField<float> sum{};
    for (Index place = 0; place < sources.count; ++place) {
      const ExactPoint source = simt::shuffle(context, loaded, place);
      if (sources.first + place != particle || image != home_image) add_close_pair(sum, target, source);
    }
    return sum;
  }

  [[nodiscard]] STARLING_DEVICE ExactPoint exact_cloud_point(Index node, Index point) const {
    const Body body = gravity.point_of_cloud(node, point);
    return {gravity.tree.present(node, gravity.tree.is_sparse()).centre() + vector_cast<double>(body.offset),
            body.mass, 1 / gravity.source_mac[node].support};
  }
};

}  // namespace starling::sim::detail
