// A neighbour pass is targets × sources × kernel: a formula with no loop. `NeighbourKernel` finds its pairs
// on the GPU, and `run_neighbour_pass` on the CPU. A pass has these members:
//
//   search(), shape()                     where the sources are, and which smoothing kernel to use
//   is_symmetric                          whether a source's own reach counts too
//   wakes_sources                         whether it has limits() and step_of(target), for the limiter
//   is_target(particle)                   for a particle of any type
//   place(particle, lagging)              a source's. `lagging` is its leaf if that has coasted, or `no_node`
//   Source, source(particle, lagging)     all else that it reads of a source, in 16-byte planes
//   add_sources(cargo)                    adds the further arrays that it reads of other ranks
//   Target<float> begin(particle, leaf)   with its `offset` from the leaf's centre and its `reach_squared`
//   add(shape, Sum<Real>&, Target<Real>, SourcePlace, Source)   must add nothing for a source out of reach
//   static Sum<float> merged(Sum<float>, Sum<float>)   of two sums over different sources
//   bool finish(particle, Target<float>&, Sum<float>, Iteration&)   false sums again with the changed target
//
// `Target` and `Sum` hold nothing but `Real`s, so that the CPU can put several targets in SIMD lanes.
#pragma once

#include <cstring>

#include "sim/particles/periodic_box.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::sim::detail {

struct alignas(16) SourcePlace {
  Vector3f offset;      ///< From its leaf's centre.
  float reach_squared;  ///< h², or zero if that is not yet known.

  /// For a particle that is not to be a source: infinitely far, so in nobody's reach.
  STARLING_INLINE static SourcePlace nowhere() { return {{infinity, infinity, infinity}, 0}; }
};

/// For a struct of floats.
template <class Sum>
STARLING_INLINE Sum added_members(Sum sum, const Sum& other) {
  constexpr std::size_t size = sizeof(Sum) / sizeof(float);
  float terms[2][size];
  std::memcpy(terms[0], &sum, sizeof(Sum));
  std::memcpy(terms[1], &other, sizeof(Sum));
  STARLING_UNROLL
  for (std::size_t k = 0; k < size; ++k) terms[0][k] += terms[1][k];
  std::memcpy(&sum, terms[0], sizeof(Sum));
  return sum;
}

struct NeighbourSearch {
  TreeArrays tree;
  PeriodicBox box;
  SourcePlace* place;                 ///< Per particle.
  float* reach_squared;               ///< Per node: the largest inside. Only symmetric passes read it.
  float most_swelling = 1;            ///< The factor by which that can have grown in a node that has coasted.
  const bool* has_sources = nullptr;  ///< Per node. Null if any may.
};

}  // namespace starling::sim::detail
