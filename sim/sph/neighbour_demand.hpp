// What a neighbour pass needs of other ranks; see sim/tree/demand.hpp.
#pragma once

#include "sim/sph/gas_arrays.hpp"

namespace starling::sim::detail {

template <class Pass>
struct NeighbourDemand {
  Pass pass;

  [[nodiscard]] STARLING_INLINE Demand demand_of(Index node) const {
    // A pass that iterates may try a longer reach than it began with.
    constexpr float growth = std::is_empty_v<typename Pass::Iteration> ? 1 : 1.25F;
    return pass.gas.demand_of(node, [&](Index i) STARLING_INLINE_LAMBDA {
      return growth * std::sqrt(pass.begin(i, node).reach_squared);
    });
  }

  [[nodiscard]] STARLING_INLINE bool may_enter(const Demand& demand, Gaps gaps, Index source) const {
    const NeighbourSearch& search = pass.search();
    const float swelling = search.tree.is_sparse() ? search.most_swelling : 1;
    const float reach = Pass::is_symmetric
                            ? maximum(demand.reach, std::sqrt(swelling * search.reach_squared[source]))
                            : demand.reach;
    return search.has_sources[source] && !(gaps.to_box > reach);
  }

  [[nodiscard]] Cargo cargo(bool is_sparse) const {
    const GasArrays& gas = pass.gas;
    const TreeArrays& tree = gas.search.tree;
    Cargo cargo = gas.cargo(is_sparse);
    cargo.of_nodes.add(tree.has_gas);
    if constexpr (Pass::is_symmetric) cargo.of_nodes.add(gas.search.reach_squared);
    pass.add_sources(cargo.of_particles);
    if constexpr (Pass::wakes_sources) {
      cargo.of_nodes.add(tree.level, tree.coasting.is_stirred);
      cargo.of_particles.add(pass.limits().bits);
    }
    return cargo;
  }
};

}  // namespace starling::sim::detail
