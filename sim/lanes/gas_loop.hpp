// Runs a gas pass on one leaf, with its targets in SIMD lanes and each source broadcast to them.
#pragma once

#include "sim/gas/gas_arrays.hpp"
#include "sim/lanes/lanes.hpp"
#include "sim/tree/keys.hpp"

namespace starling::sim::detail {
namespace {  // NOLINT(google-build-namespaces,misc-anonymous-namespace-in-header,cert-dcl59-cpp)

template <class Pass, class Visit>
STARLING_INLINE void for_each_neighbour(const Pass& pass, const Neighbourhood<Pass>& around, Visit visit) {
  const TreeArrays& tree = pass.gas.tree;
  Index stack[8 * most_levels];
  stack[0] = 0;
  for (Index size = 1; size > 0;) {
    const Index index = stack[--size];
    const Node& node = tree.node[index];
    const Vector3f shift = node.seen_from(around.centre);
    if (!around.touches(pass.gas, index, shift)) continue;
    const Range inside = node.is_leaf() ? tree.particles[index] : node.children.range();
    for (Index item = inside.first; item < inside.end(); ++item) {
      if (!node.is_leaf()) {
        stack[size++] = item;
      } else if (const Vector3f offset = tree.body[item].offset + shift;
                 around.holds(pass.gas, item, offset)) {
        visit(pass.source(item, offset));
      }
    }
  }
}

template <class Pass>
[[gnu::flatten]] void run_gas_pass(const Pass& pass, Index leaf) {
  struct Pending {
    Index particle;
    typename Pass::template Target<float> target;
    typename Pass::Search search;
  };
  Pending pending[leaf_size];
  Index size = 0;
  const Range range = pass.gas.tree.particles[leaf];
  for (Index particle = range.first; particle < range.end(); ++particle) {
    if (pass.gas.particles.is_gas(particle)) pending[size++] = {particle, pass.begin(particle, leaf), {}};
  }

  while (size > 0) {
    const Index groups = simt::divide_up(size, lane_count);
    typename Pass::template Target<Lanes> targets[leaf_size / lane_count];
    typename Pass::template Sum<Lanes> sums[leaf_size / lane_count] = {};
    Neighbourhood<Pass> around{pass.gas.tree.node[leaf], Box<float>::empty(), 0};
    for (Index place = 0; place < groups * lane_count; ++place) {
      const auto& target = pending[minimum(place, size - 1)].target;  // spare lanes repeat the last target
      set_lane(targets[place / lane_count], place % lane_count, target);
      around.box = Enclose{}(around.box, Box<float>::around(target.offset));
      around.reach = maximum(around.reach, target.h);
    }

    const auto add = [&](const typename Pass::Source& source) STARLING_INLINE_LAMBDA {
      for (Index group = 0; group < groups; ++group) {
        const Vector<Lanes> apart = targets[group].offset - splat<Lanes>(source.offset);
        const Lanes reach = maximum(targets[group].h, splat<Lanes>(source.reach()));
        if (any_below(dot(apart, apart), reach * reach)) pass.add(sums[group], targets[group], source);
      }
    };
    for (Index image = 0; image < pass.gas.images.count; ++image) {
      around.centre = pass.gas.images.facing(pass.gas.tree.node[leaf], image);
      for_each_neighbour(pass, around, add);
    }

    Index unfinished = 0;
    for (Index place = 0; place < size; ++place) {
      Pending item = pending[place];
      const auto sum =
          get_lane<typename Pass::template Sum<float>>(sums[place / lane_count], place % lane_count);
      if (!pass.finish(item.particle, item.target, sum, item.search)) pending[unfinished++] = item;
    }
    size = unfinished;
  }
}

}  // namespace
}  // namespace starling::sim::detail
