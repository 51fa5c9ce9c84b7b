// A local expansion for each lane of a warp, which are added up at the end.
#pragma once

#include <cstring>

#include "sim/gravity/fmm/expansion.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

struct alignas(16) StoredLocal : Local<float> {};

/// Sums each term over the lanes, and adds the `earlier` terms, if any.
template <int terms, class Context>
STARLING_DEVICE void add_up_lanes(const Context& context, const Series<float, terms>& local,
                                  const float* earlier, Series<float, terms>& total) {
  context.sync_warp();
  unrolled<0, (terms + 31) / 32>([&](auto part) STARLING_INLINE_LAMBDA {
    constexpr int first = 32 * decltype(part)::value;
    constexpr int size = terms - first < 32 ? terms - first : 32;
    const float sum = simt::warp_sum_each<size>(context, local.terms + first);
    const int term = first + static_cast<int>(context.lane());
    if (term < terms) total[term] = earlier != nullptr ? sum + earlier[term] : sum;
  });
  context.sync_warp();
}

class LocalsInRegisters {
 public:
  struct Shared {};

  STARLING_DEVICE LocalsInRegisters(Shared& /*shared*/, unsigned /*lane*/) {}

  /// Calls add_terms(local) for this lane's.
  template <class AddTerms>
  STARLING_DEVICE void change(const AddTerms& add_terms) {
    add_terms(local_);
  }

  template <class Context>
  STARLING_DEVICE void add_up(const Context& context, const StoredLocal* earlier, StoredLocal& total) const {
    add_up_lanes(context, local_, earlier != nullptr ? earlier->terms : nullptr, total);
  }

 private:
  Local<float> local_{};
};

/// The same in shared memory, which frees the registers for more warps.
class LocalsInShared {
  static constexpr unsigned planes = harmonic_terms(expansion_order) / 4;
  static constexpr unsigned lanes_per_plane = warp_size / planes;
  static_assert(4 * planes == harmonic_terms(expansion_order));

  struct alignas(16) Quad {
    float a, b, c, d;
    STARLING_DEVICE Quad operator+(const Quad& other) const {
      return {a + other.a, b + other.b, c + other.c, d + other.d};
    }
  };

 public:
  struct Shared {
    Quad quads[planes][warp_size + lanes_per_plane];  ///< Padded, so that `add_up` has no bank conflicts.
  };

  STARLING_DEVICE LocalsInShared(Shared& shared, unsigned lane) : shared_(shared), lane_(lane) {
    STARLING_UNROLL
    for (auto& plane : shared.quads) plane[lane] = {};
  }

  template <class AddTerms>
  STARLING_DEVICE void change(const AddTerms& add_terms) {
    Quad quads[planes];
    STARLING_UNROLL
    for (unsigned plane = 0; plane < planes; ++plane) quads[plane] = shared_.quads[plane][lane_];
    Local<float> local;
    std::memcpy(&local, quads, sizeof(local));
    add_terms(local);
    std::memcpy(quads, &local, sizeof(local));
    STARLING_UNROLL
    for (unsigned plane = 0; plane < planes; ++plane) shared_.quads[plane][lane_] = quads[plane];
  }

  template <class Context>
  STARLING_DEVICE void add_up(const Context& context, const StoredLocal* earlier, StoredLocal& total) const {
    const unsigned plane = minimum(lane_ / lanes_per_plane, planes - 1);
    const bool leads = lane_ == plane * lanes_per_plane + lanes_per_plane - 1;
    const int first_term = 4 * static_cast<int>(plane);
    Quad sum{};
    if (leads && earlier != nullptr)
      sum = {(*earlier)[first_term], (*earlier)[first_term + 1], (*earlier)[first_term + 2],
             (*earlier)[first_term + 3]};
    Quad part{};
    context.sync_warp();
    STARLING_UNROLL
    for (unsigned first = 0; first < warp_size; first += lanes_per_plane) {
      const unsigned lane = first + lane_ % lanes_per_plane;
      if (lane < warp_size) part = part + shared_.quads[plane][lane];
    }
    Quad parts = part;
    STARLING_UNROLL
    for (unsigned distance = 1; distance < lanes_per_plane; ++distance)
      parts = parts + simt::shuffle_up(context, part, distance);
    sum = sum + parts;
    if (leads) {
      total[first_term] = sum.a;
      total[first_term + 1] = sum.b;
      total[first_term + 2] = sum.c;
      total[first_term + 3] = sum.d;
    }
    context.sync_warp();
  }

 private:
  Shared& shared_;
  unsigned lane_;
};

}  // namespace starling::sim::detail
