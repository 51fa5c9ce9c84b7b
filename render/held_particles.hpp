// A copy of what pictures need, so that they can be drawn while the simulation goes on.
#pragma once

#include <vector>

#include "primitives/memory/buffer.hpp"
#include "sim/simulation.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::render {

template <class Executor>
class HeldParticles {
 public:
  explicit HeldParticles(Executor& executor) : executor_(executor) {}

  sim::ParticleView hold(sim::ParticleView view) {
    used_ = 0;
    [&](auto*&... arrays) { (copy(arrays, view.count), ...); }(
        view.position, view.mass, view.type, view.smoothing_length, view.velocity, view.origin, view.level,
        view.density, view.internal_energy);
    [&](auto*&... arrays) { (copy(arrays, view.tree.nodes), ...); }(view.tree.node, view.tree.box,
                                                                    view.tree.parent);
    executor_.wait();
    return view;
  }

  /// Points the array at its copy.
  template <class T>
  void copy(const T*& array, Index size) {
    if (used_ == blocks_.size()) blocks_.emplace_back();
    primitives::Buffer<std::byte>& block = blocks_[used_++];
    if (array == nullptr) return;
    if (block.size() < size * sizeof(T))
      block = {executor_, (size + (size / 16)) * sizeof(T)};  // the tree grows and shrinks
    T* const held = reinterpret_cast<T*>(block.data());
    const T* const source = array;
    executor_.for_each(size, [=] STARLING_HOST_DEVICE(Index i) { held[i] = source[i]; });
    array = held;
  }

 private:
  Executor& executor_;
  std::vector<primitives::Buffer<std::byte>> blocks_;
  std::size_t used_ = 0;
};

}  // namespace starling::render
