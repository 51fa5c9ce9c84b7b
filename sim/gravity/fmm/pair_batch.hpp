// P2P on the GPU. A warp gathers sources in shared memory, and then sums them for the active particles of a
// leaf. It keeps a list for each `PairLaw`, and has a loop for each.
//
// A leaf seldom fills a warp, so the lanes form teams. Each team holds all the targets, four to a lane, and
// takes its share of the sources. A source that is read then serves several targets, and one loop serves any
// number of them. A loop for each number would overflow the instruction cache.
#pragma once

#include "sim/gravity/fmm/near_source.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

/// A leaf's active particles, in shared memory. Spare slots repeat the last.
struct PairTargets {
  struct alignas(16) Target {
    Vector3f offset;
    float inverse_support;
  };
  Target target[warp_size];
  CentredBox box;
  std::uint8_t place[warp_size];  ///< In the leaf.
};

template <Index capacity>
class PairBatch {
  static constexpr unsigned rows = 4;
  static constexpr Index most_softened = capacity * 3 / 4 - warp_size;
  static_assert(capacity >= rows * warp_size);

 public:
  struct alignas(8) Touch {
    float inverse_support;
    float close_squared;
  };
  /// Newtonian sources fill it from the back down to a divide. Those outside the core fill it from the divide
  /// down, and the rest from the front.
  struct Shared {
    Body body[capacity];
    Touch touch[most_softened];
  };

  STARLING_DEVICE PairBatch(Shared& shared, const NearMac& mac)
      : shared_(shared),
        divide_(mac.support < NearMac::narrow_support * mac.radius
                    ? simt::at_least(capacity / 3, 2 * warp_size)
                    : most_softened) {}

  [[nodiscard]] STARLING_DEVICE bool is_full() const {
    return minimum(clear_ - divide_, shell_ - touching_) < warp_size;
  }
  [[nodiscard]] STARLING_DEVICE bool has_close_pair() const { return least_excess_ < 0; }

  /// The target leaf's own particles come first, so that each finds itself at its own place.
  STARLING_DEVICE void mark_as_own() { own_ = touching_; }

  template <class Context>
  STARLING_DEVICE void add_clear_if(const Context& context, bool is_wanted, const Body& source) {
    const std::uint32_t lanes = context.ballot(is_wanted);
    clear_ -= simt::count_ones(lanes);
    if (is_wanted) shared_.body[clear_ + simt::rank_among(context, lanes)] = source;
  }

  /// Newtonian sources are left out. `reach_of()` gives the source's `Reach`.
  template <class Context, class ReachOf>
  STARLING_DEVICE void add_softened_source(const Context& context, PairLaw law, const Body& source,
                                           const ReachOf& reach_of) {
    const std::uint32_t touching = context.ballot(law == PairLaw::any);
    const std::uint32_t in_shell = context.ballot(law == PairLaw::outside_core);
    shell_ -= simt::count_ones(in_shell);
    if (law != PairLaw::newtonian) {
      const bool touches = law == PairLaw::any;
      const Index slot =
          (touches ? touching_ : shell_) + simt::rank_among(context, touches ? touching : in_shell);
      const auto [support, close] = reach_of();
      shared_.body[slot] = source;
      shared_.touch[slot] = {quotient(1.0F, support), close * close};
      reach_ = maximum(reach_, maximum(support, close));
    }
    touching_ += simt::count_ones(touching);
  }

  /// Empties the batch. Lane i gets the field at target i, of `count`.
  template <class Context>
  STARLING_DEVICE GravityField<float> sum(const Context& context, const PairTargets& targets, Index count,
                                          const NearMac& mac) {
    const unsigned team_size = simt::divide_up(count, rows);
    const float per_team = quotient(1.0F, static_cast<float>(team_size));  // integer division is slow
    const auto teams = static_cast<unsigned>((warp_size + 0.5F) * per_team);
    const auto team = static_cast<unsigned>((static_cast<float>(context.lane()) + 0.5F) * per_team);
    const unsigned member = context.lane() - team * team_size;
    const float widest = maximum(mac.support, simt::warp_reduce(context, reach_, primitives::Max{}));

    context.sync_warp();
    Rows own{};
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) own.target[row] = targets.target[member * rows + row];
    const Index first = team < teams ? team : capacity;
    const std::uint8_t* const places = targets.place + member * rows;
    if (widest < NearMac::narrow_support * mac.radius) {
      STARLING_DO_NOT_UNROLL
      for (Index slot = first; slot < touching_; slot += teams)
        add_touching<true>(own, places, slot, widest * widest);
    } else {
      STARLING_DO_NOT_UNROLL
      for (Index slot = first; slot < touching_; slot += teams) add_touching<false>(own, places, slot, 0);
    }
    STARLING_DO_NOT_UNROLL
    for (Index slot = shell_ + first; slot < divide_; slot += teams) add_in_shell(own, slot);
    STARLING_DO_NOT_UNROLL
    for (Index slot = clear_ + first; slot < capacity; slot += teams) add_clear(own, shared_.body[slot]);
    own_ = touching_ = 0;
    shell_ = divide_;
    clear_ = capacity;
    reach_ = 0;

    // The teams' sums take the sources' place.
    context.sync_warp();
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row)
      shared_.body[context.lane() * rows + row] = {own.field[row].acceleration, own.field[row].potential};
    context.sync_warp();
    GravityField<float> field{};
    STARLING_DO_NOT_UNROLL
    for (Index slot = context.lane(); slot < teams * team_size * rows; slot += team_size * rows) {
      const Body part = shared_.body[slot];
      field.acceleration += part.offset;
      field.potential += part.mass;
    }
    context.sync_warp();
    return field;
  }

 private:
  struct Rows {
    PairTargets::Target target[rows];
    GravityField<float> field[rows];
  };

  STARLING_DEVICE static void add_clear(Rows& own, const Body source) {
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      const Vector3f to_source = source.offset - own.target[row].offset;
      add_newtonian(own.field[row], to_source, dot(to_source, to_source), source.mass);
    }
  }

  STARLING_DEVICE void add_in_shell(Rows& own, Index slot) const {
    const Body source = shared_.body[slot];
    const float inverse_support = shared_.touch[slot].inverse_support;
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      add_outside_core(own.field[row], source.offset - own.target[row].offset, source.mass,
                       minimum(own.target[row].inverse_support, inverse_support));
    }
  }

  template <bool is_narrow>
  STARLING_DEVICE void add_touching(Rows& own, const std::uint8_t* places, Index slot, float reach_squared) {
    const Body source = shared_.body[slot];
    Vector3f to_source[rows];
    float r2[rows];
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      to_source[row] = source.offset - own.target[row].offset;
      r2[row] = dot(to_source[row], to_source[row]);
    }
    if (slot < own_) {
      STARLING_UNROLL
      for (unsigned row = 0; row < rows; ++row) r2[row] = slot == places[row] ? infinity : r2[row];
    }
    const float nearest = minimum(minimum(r2[0], r2[1]), minimum(r2[2], r2[3]));
    if (is_narrow && nearest >= reach_squared) {
      STARLING_UNROLL
      for (unsigned row = 0; row < rows; ++row)
        add_newtonian(own.field[row], to_source[row], r2[row], source.mass);
      return;
    }
    const Touch touch = shared_.touch[slot];
    least_excess_ = minimum(least_excess_, nearest - touch.close_squared);
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      add_softened(own.field[row], to_source[row], r2[row], source.mass,
                   minimum(own.target[row].inverse_support, touch.inverse_support));
    }
  }

  Shared& shared_;
  Index divide_;
  Index own_ = 0;
  Index touching_ = 0;
  Index shell_ = divide_;
  Index clear_ = capacity;
  float reach_ = 0;         ///< The longest support or close distance of those that this lane has added.
  float least_excess_ = 0;  ///< Of a pair's r² over its close distance's.
};

}  // namespace starling::sim::detail
