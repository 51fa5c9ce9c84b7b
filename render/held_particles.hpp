// A copy of what pictures need, so that they can be drawn while the simulation goes on.
#pragma once

#include <vector>

#include "primitives/memory/buffer.hpp"
#include "sim/particles/particle_view.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::render {

template <class Executor>
class HeldParticles {
 public:
  explicit HeldParticles(Executor& executor) : executor_(executor) {}

  sim::detail::ParticleView hold(sim::detail::ParticleView view) {
    used_ = 0;
    for (const sim::detail::Field& field : sim::detail::fields) {
      const bool is_needed = field.is_shown() || field.name == "origin" || field.name == "level";
      field.point_at(view, copy(is_needed ? field.array_in(view) : nullptr, field.bytes() * view.count));
    }
    const auto copy_nodes = [&]<class T>(const T*& array) {
      array = reinterpret_cast<const T*>(copy(array, sizeof(T) * view.tree.nodes));
    };
    copy_nodes(view.tree.node);
    copy_nodes(view.tree.box);
    copy_nodes(view.tree.parent);
    view.population = nullptr;
    view.gate = nullptr;
    executor_.wait();
    return view;
  }

  /// The array must be aligned to a word.
  std::byte* copy(const void* array, std::size_t bytes) {
    if (used_ == blocks_.size()) blocks_.emplace_back();
    primitives::Buffer<std::byte>& block = blocks_[used_++];
    if (array == nullptr) return nullptr;
    if (block.size() < bytes) block = {executor_, bytes + (bytes / 16)};  // the tree grows and shrinks
    std::byte* const held = block.data();
    const auto* const source = static_cast<const std::byte*>(array);
    const std::size_t words = bytes / sizeof(Word);
    executor_.for_each(words + bytes % sizeof(Word), [=] STARLING_HOST_DEVICE(std::uint64_t i) {
      if (i < words) {
        reinterpret_cast<Word*>(held)[i] = reinterpret_cast<const Word*>(source)[i];
      } else {
        held[bytes - 1 - (i - words)] = source[bytes - 1 - (i - words)];
      }
    });
    return held;
  }

  struct alignas(16) Word {
    std::byte bytes[16];
  };

 private:
  Executor& executor_;
  std::vector<primitives::Buffer<std::byte>> blocks_;
  std::size_t used_ = 0;
};

}  // namespace starling::render
