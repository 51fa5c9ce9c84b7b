// Segmented reduction: one total for each segment of the input.
#pragma once

#include "primitives/reduce/reduce.hpp"

namespace starling::primitives {
namespace detail {

inline constexpr unsigned largest_segment_for_a_thread = 32;
inline constexpr unsigned largest_segment_for_a_warp = 8192;

template <class SegmentList, class Finish>
struct SegmentSpans {
  SegmentList segments;
  Finish finish;

  [[nodiscard]] STARLING_INLINE auto count() const { return segments.count(); }
  STARLING_INLINE auto operator[](std::uint64_t segment) const {
    return segments.within(segment, ~std::uint64_t{0});
  }
};

template <class T, class Input, class Operator, class Spans>
struct ReduceShortSegment {
  Input input;
  Operator combine;
  Spans spans;

  STARLING_INLINE void operator()(std::uint64_t segment) const {
    const auto span = spans[segment];
    const auto item = [&](unsigned place)
                          STARLING_INLINE_LAMBDA { return static_cast<T>(read(input, span.first + place)); };
    const auto size = static_cast<unsigned>(span.size);
    spans.finish(segment,
                 size == 0
                     ? Maybe<T>{}
                     : Maybe<T>{fold_pairwise<largest_segment_for_a_thread>(item, size, combine), true});
  }
};

template <class T, class Input, class Operator, class Spans, class Env>
void reduce_segments(Input input, Operator combine, Spans spans, const Env& env) {
  if (Temporaries<>(env.resource()).is_size_query()) return;
  const auto segments = spans.segments.segments;
  if constexpr (!Env::cooperative) {
    env.executor().for_each(segments, [=](std::uint64_t segment) {
      const auto span = spans[segment];
      const auto item = [&](auto index) { return static_cast<T>(read(input, index)); };
      spans.finish(segment, span.size == 0
                                ? Maybe<T>{}
                                : Maybe<T>{fold_span<T>(item, span.first, span.size, combine), true});
    });
  } else if (env.largest_segment() <= largest_segment_for_a_thread) {
    env.executor().for_each(segments, ReduceShortSegment<T, Input, Operator, Spans>{input, combine, spans});
  } else if (env.largest_segment() <= largest_segment_for_a_warp) {
    using Kernel = WarpReduceKernel<typename Env::Tuning, T, Input, Operator, Spans>;
    env.executor().launch(Kernel{{input, combine}, spans}, divide_up(segments.capacity(), Kernel::warps));
  } else {
    using Kernel = ReduceKernel<typename Env::Tuning, T, Input, Operator, Spans>;
    env.executor().launch(Kernel{{input, combine}, spans}, segments.capacity());
  }
}

}  // namespace detail

/// output[s] is what `reduce` gives for the items from begins[s] up to ends[s]. Segments may overlap.
template <class Input, class Begins, class Ends, class Size, class Output, class Initial, class Operator,
          class Env>
void segmented_reduce(Input input, Begins begins, Ends ends, Size segments, Output output, Initial initial,
                      Operator combine, const Env& env) {
  using T = typename detail::Unstored<Initial>::type;
  auto operation = detail::operator_for<Env::determinism, T>(combine);
  const auto count = detail::count_in(segments, env);
  using List = detail::Segments<Begins, Ends, typename decltype(count)::Offset>;
  using Finish = detail::TotalOutput<Output, Initial, decltype(operation)>;
  const List list{begins, ends, count, env.largest_segment(), env.executor().overflow()};
  detail::reduce_segments<T>(input, operation,
                             detail::SegmentSpans<List, Finish>{list, {output, initial, operation}}, env);
}

}  // namespace starling::primitives
