// Reduces spans of the input in the pairwise order. `Spans` says which, and takes the results:
//
//   count()              how many there are
//   operator[](span)     a Span
//   finish(span, total)  `total` does not exist for an empty span
#pragma once

#include <bit>

#include "primitives/cooperative/warp_pairwise.hpp"
#include "primitives/iterators/segments.hpp"

namespace starling::primitives::detail {

/// Reduces a span with one warp, a chunk at a time. A chunk is `rows` rows, and each lane loads `run`
/// consecutive items of each row.
template <class Tuning, class T, class Input, class Operator>
struct WarpReducer {
  static constexpr unsigned item_bytes = at_least(sizeof(T), sizeof(ValueOf<Input>));
  static constexpr unsigned run = item_bytes == 8 ? 2 : 4;
  static constexpr unsigned rows =
      std::bit_floor(at_least(at_most(Tuning::reduce_bytes / (run * item_bytes), 8), 1));
  static constexpr unsigned row_size = run * warp_size;
  static constexpr unsigned chunk_size = rows * row_size;
  /// A run of larger items would not fit in the registers.
  static constexpr bool loads_ahead = item_bytes <= 64;

  Input input;
  Operator combine;

  /// Every lane gets the total. The span must not be empty.
  template <class Context, class Offset>
  STARLING_DEVICE T operator()(const Context& context, Span<Offset> span) const {
    const bool aligned = is_aligned<run>(input, span.first);
    const Offset end = span.first + span.size;
    // A binary counter: lane k holds the total of 2^k chunks that wait for their right-hand partner.
    T waiting{};
    for (Index chunk = 0;; ++chunk) {
      const Offset first = span.first + Offset{chunk} * chunk_size;
      T total = aligned && end - first >= chunk_size ? fold_chunk<true>(context, first, end)
                                                     : fold_chunk<false>(context, first, end);
      total = shuffle(context, total, 0);
      const bool is_last = end - first <= chunk_size;
      for (Index levels = is_last ? chunk : chunk & ~(chunk + 1); levels != 0; levels &= levels - 1) {
        total = combine(shuffle(context, waiting, lowest_one(levels)), total);
      }
      if (is_last) return total;
      if (context.lane() == lowest_one(~chunk)) waiting = total;
    }
  }

 private:
  template <bool whole, class Context, class Offset>
  STARLING_DEVICE T fold_chunk(const Context& context, Offset first, Offset end) const {
    const unsigned size = whole ? chunk_size : static_cast<unsigned>(at_most(end - first, chunk_size));
    Run<ValueOf<Input>, run> items[rows] = {};
    STARLING_UNROLL
    for (unsigned row = 0; row < rows; ++row) {
      if (loads_ahead && row * row_size < size) {
        items[row] =
            load_run<run, whole, Input, Offset>(input, first + row * row_size + context.lane() * run, end);
      }
    }
    const auto fold_row = [&](unsigned row) STARLING_INLINE_LAMBDA {
      const unsigned in_row = at_most(size - row * row_size, row_size);
      const unsigned mine = whole ? run : in_row - at_most(context.lane() * run, in_row);
      const auto item = [&](unsigned place) STARLING_INLINE_LAMBDA {
        if constexpr (loads_ahead) {
          return static_cast<T>(items[row][place]);
        } else {
          return place < mine
                     ? static_cast<T>(read(input, first + row * row_size + context.lane() * run + place))
                     : T{};
        }
      };
      return warp_fold(context, fold_pairwise<run>(item, mine, combine), divide_up(in_row, run), combine);
    };
    return fold_pairwise<rows>(fold_row, divide_up(size, row_size), combine);
  }
};

/// A block for each span.
template <class Tuning, class T, class Input, class Operator, class Spans>
struct ReduceKernel {
  using Reducer = WarpReducer<Tuning, T, Input, Operator>;
  static constexpr unsigned threads = Tuning::threads;
  static constexpr unsigned warps = threads / warp_size;
  static constexpr unsigned blocks_per_multiprocessor = sizeof(T) > 16 ? 2 : 4;
  static constexpr unsigned tile_size = warps * Reducer::chunk_size;

  struct Shared {
    T warp_totals[warps];
  };

  Reducer reducer;
  Spans spans;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& shared) const {
    const std::uint64_t count = spans.count();
    for (std::uint64_t index = context.block(); index < count; index += context.blocks()) {
      const auto [first, size] = spans[index];
      using Offset = std::remove_const_t<decltype(size)>;
      const unsigned share_bits = bits_to_number(at_least(divide_up(size, warps), Reducer::row_size));
      const auto busy_warps = static_cast<unsigned>(size == 0 ? 0 : ((size - 1) >> share_bits) + 1);
      if (context.warp() < busy_warps) {
        const Offset skipped = Offset{context.warp()} << share_bits;
        const T total =
            reducer(context, Span<Offset>{first + skipped, at_most(size - skipped, Offset{1} << share_bits)});
        if (context.lane() == 0) shared.warp_totals[context.warp()] = total;
      }
      context.sync_block();
      if (context.thread() == 0) {
        const auto of_warp = [&](unsigned warp) STARLING_INLINE_LAMBDA { return shared.warp_totals[warp]; };
        spans.finish(index, size == 0
                                ? Maybe<T>{}
                                : Maybe<T>{fold_pairwise<warps>(of_warp, busy_warps, reducer.combine), true});
      }
      context.sync_block();
    }
  }
};

/// A warp for each span.
template <class Tuning, class T, class Input, class Operator, class Spans>
struct WarpReduceKernel {
  static constexpr unsigned threads = Tuning::threads;
  static constexpr unsigned warps = threads / warp_size;
  static constexpr unsigned blocks_per_multiprocessor = sizeof(T) > 16 ? 2 : 4;

  struct Shared {};

  WarpReducer<Tuning, T, Input, Operator> reducer;
  Spans spans;

  template <class Context>
  STARLING_DEVICE void operator()(const Context& context, Shared& /*shared*/) const {
    const std::uint64_t count = spans.count();
    for (std::uint64_t index = context.block() * warps + context.warp(); index < count;
         index += context.blocks() * warps) {
      const auto span = spans[index];
      const Maybe<T> total = span.size == 0 ? Maybe<T>{} : Maybe<T>{reducer(context, span), true};
      if (context.lane() == 0) spans.finish(index, total);
    }
  }
};

}  // namespace starling::primitives::detail
