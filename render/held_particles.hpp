// `ParticleCopy`, written once against an executor.
#pragma once

#include <vector>

#include "primitives/memory/buffer.hpp"
#include "render/passes/in_between.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/tree/tree_arrays.hpp"

namespace starling::render {

template <class Executor>
class HeldParticles final : public ParticleCopy {
 public:
  sim::detail::ParticleView hold(const sim::detail::ParticleView& particles) override {
    sim::detail::ParticleView view = particles;
    used_ = 0;
    for (const sim::detail::Field& field : sim::detail::fields) {
      const bool is_needed = field.is_shown() || field.name == "origin" || field.name == "level" ||
                             (field.name == "gravity" && view.G > 0);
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

  void pair(const Interval& interval, std::span<const Index> later_origins) override {
    interval_ = interval;
    if (interval.from.units.scale_factor > 0) interval_.duration = 0;
    if (slots_.size() < interval.to.numbered) slots_ = {executor_, interval.to.numbered};
    if (partners_.size() < interval.from.count) partners_ = {executor_, interval.from.count};
    const primitives::Buffer<Index> renumbering(executor_, later_origins);
    find_partners(interval.from, interval.to, renumbering.data());
    executor_.wait();
  }

  sim::detail::ParticleView hold_between(double share) override {
    const sim::detail::ParticleView& later = interval_.to;
    sim::detail::ParticleView view = hold(interval_.from);
    view.time = std::lerp(view.time, later.time * later.units.time() / view.units.time(), share);
    executor_.for_each(view.count, MoveBetween{view, later, partners_.data(), share,
                                               interval_.duration / view.units.time()});
    for (const sim::detail::Field& field : sim::detail::fields) {
      if (!field.is_shown() || field.columns > 1 || field.array_in(view) == nullptr ||
          field.array_in(later) == nullptr)
        continue;
      if (field.element == sim::detail::Element::float32) blend<float>(field, view, share);
      if (field.element == sim::detail::Element::float64) blend<double>(field, view, share);
    }
    executor_.wait();
    return view;
  }

  sim::Particles matter_on_host(const sim::detail::ParticleView& held) override {
    sim::Particles matter = sim::allocate_particles(held.count, sim::WithGas::no);
    std::vector<float> masses(held.count);
    executor_.download(masses.data(), held.mass, held.count * sizeof(*held.mass));
    executor_.download(matter.position.data(), held.position, held.count * sizeof(*held.position));
    executor_.download(matter.type.data(), held.type, held.count * sizeof(*held.type));
    for (Index i = 0; i < held.count; ++i) {
      const bool is_removed = matter.type[i] == sim::detail::removed_type;
      matter.position[i] = held.units.length * matter.position[i];
      matter.mass[i] = is_removed ? 0 : held.units.mass * masses[i];
      if (is_removed) matter.type[i] = sim::ParticleType::gas;
    }
    return matter;
  }

  void find_partners(const sim::detail::ParticleView& from, const sim::detail::ParticleView& to,
                     const Index* renumbering) {
    slots_.clear();
    Index* const slots = slots_.data();  // by origin, counted from one
    Index* const partners = partners_.data();
    executor_.for_each(to.count, [=] STARLING_HOST_DEVICE(Index j) {
      if (!to.is_removed(j)) slots[to.origin[j]] = j + 1;
    });
    const Index numbered = to.numbered;
    executor_.for_each(from.count, [=] STARLING_HOST_DEVICE(Index i) {
      const Index origin = renumbering != nullptr ? renumbering[from.origin[i]] : from.origin[i];
      partners[i] = origin < numbered ? slots[origin] - 1 : no_partner;
    });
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
  template <class Number>
  void blend(const sim::detail::Field& field, const sim::detail::ParticleView& view, double share) {
    const sim::detail::ParticleView& later = interval_.to;
    executor_.for_each(
        view.count,
        BlendBetween<Number>{reinterpret_cast<Number*>(field.array_in(view)),
                             reinterpret_cast<const Number*>(field.array_in(later)), view.type, later.type,
                             partners_.data(), static_cast<Number>(share),
                             static_cast<Number>(unit_of(field, later.units) / unit_of(field, view.units))});
  }

  Executor executor_;
  Interval interval_;
  primitives::Buffer<Index> slots_;
  primitives::Buffer<Index> partners_;
  std::vector<primitives::Buffer<std::byte>> blocks_;
  std::size_t used_ = 0;
};

namespace detail {
std::unique_ptr<ParticleCopy> make_gpu_particle_copy();
}

}  // namespace starling::render
