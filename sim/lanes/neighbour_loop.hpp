// Runs a neighbour pass on one leaf, with its targets in SIMD lanes and each source broadcast to them.
#pragma once

#include "sim/lanes/lanes.hpp"
#include "sim/neighbours/neighbourhood.hpp"
#include "sim/neighbours/smoothing_kernel.hpp"

namespace starling::sim::detail {
namespace {  // NOLINT(google-build-namespaces,misc-anonymous-namespace-in-header,cert-dcl59-cpp)

template <class Pass>
[[gnu::flatten]] void run_neighbour_pass(const Pass& pass, Index leaf) {
  struct Pending {
    Index particle;
    typename Pass::template Target<float> target;
    typename Pass::Iteration iteration;
  };
  const NeighbourSearch& search = pass.search();
  Pending pending[leaf_size];
  Index size = 0;
  [[maybe_unused]] float shortest_step = infinity;
  const Range range = search.tree.particles[leaf];
  for (Index particle = range.first; particle < range.end(); ++particle) {
    if (!pass.is_target(particle)) continue;
    pending[size++] = {particle, pass.begin(particle, leaf), {}};
    if constexpr (Pass::wakes_sources) shortest_step = minimum(shortest_step, pass.step_of(particle));
  }

  while (size > 0) {
    const Index groups = simt::divide_up(size, lane_count);
    typename Pass::template Target<Lanes> targets[leaf_size / lane_count];
    typename Pass::template Sum<Lanes> sums[leaf_size / lane_count] = {};
    Box<float> box = Box<float>::empty();
    float widest = 0;
    for (Index place = 0; place < groups * lane_count; ++place) {
      const auto& target = pending[minimum(place, size - 1)].target;  // spare lanes repeat the last target
      set_lane(targets[place / lane_count], place % lane_count, target);
      box = Enclose{}(box, Box<float>::around(target.offset));
      widest = maximum(widest, target.reach_squared);
    }
    const Neighbourhood<Pass::is_symmetric> around{CentredBox::of(box), widest};

    const auto meet = [&](Index particle, Index lagging, const Vector3f& shift) STARLING_INLINE_LAMBDA {
      SourcePlace place = pass.place(particle, lagging);
      place.offset += shift;
      if (!around.holds(place)) return;
      if constexpr (Pass::wakes_sources) pass.limits().impose(particle, shortest_step);
      const typename Pass::Source source = pass.source(particle, lagging);
      with_shape(pass.shape(), [&](auto shape) STARLING_INLINE_LAMBDA {
        for (Index group = 0; group < groups; ++group) {
          const Vector<Lanes> apart = targets[group].offset - splat<Lanes>(place.offset);
          const Lanes reach_squared = maximum(targets[group].reach_squared,
                                              splat<Lanes>(Pass::is_symmetric ? place.reach_squared : 0));
          if (any_below(dot(apart, apart), reach_squared))
            pass.add(shape, sums[group], targets[group], place, source);
        }
      });
    };
    walk_neighbourhood(search, leaf, around, [&](Index near, const Vector3f& shift) STARLING_INLINE_LAMBDA {
      if (Pass::wakes_sources && search.tree.may_coast()) {
        for (Index node = near; node != no_node;) node = stir(search.tree, node);
      }
      const Index lagging = search.tree.if_lagging(near, search.tree.is_sparse());
      const Range inside = search.tree.particles[near];
      for (Index particle = inside.first; particle < inside.end(); ++particle) meet(particle, lagging, shift);
    });

    Index unfinished = 0;
    for (Index place = 0; place < size; ++place) {
      Pending item = pending[place];
      const auto sum =
          get_lane<typename Pass::template Sum<float>>(sums[place / lane_count], place % lane_count);
      if (!pass.finish(item.particle, item.target, sum, item.iteration)) pending[unfinished++] = item;
    }
    size = unfinished;
  }
}

}  // namespace
}  // namespace starling::sim::detail
