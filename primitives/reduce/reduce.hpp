// Reductions: reduce, sum, min, max, arg_min and arg_max.
#pragma once

#include <limits>

#include "primitives/executor/chunks.hpp"
#include "primitives/executor/environment.hpp"
#include "primitives/reduce/reduce_kernel.hpp"

namespace starling::primitives {

/// With no items, `index` is the largest value of its type.
template <class T, class Offset = std::uint64_t>
struct Extremum {
  T value;
  Offset index;

  template <class Other>
  // NOLINTNEXTLINE(google-explicit-constructor): any width of index may receive the result
  STARLING_INLINE operator Extremum<T, Other>() const {
    return {value, index == static_cast<Offset>(-1) ? static_cast<Other>(-1) : static_cast<Other>(index)};
  }
};

namespace detail {

/// Writes combine(initial, total) for a span, or `initial` if the span is empty.
template <class Output, class Initial, class Operator>
struct TotalOutput {
  Output output;
  Initial initial;
  Operator combine;

  template <class T>
  STARLING_INLINE void operator()(std::uint64_t index, const Maybe<T>& total) const {
    const T first = value_of(initial);
    output[index] = total.exists ? static_cast<T>(combine(first, total.value)) : first;
  }
};

/// Cuts the input into shares, each of which one thread block reduces. Their size is a power of two, so each
/// is a subtree of the pairwise order.
template <class Offset, class T>
struct Shares {
  Count<Offset> items;
  Offset smallest;
  Offset most;
  T* totals;

  [[nodiscard]] STARLING_INLINE unsigned size_bits() const {
    return bits_to_number(at_least(divide_up(items.value(), most), smallest));
  }
  [[nodiscard]] STARLING_INLINE Offset count() const {
    return divide_up(items.value(), Offset{1} << size_bits());
  }

  STARLING_INLINE Span<Offset> operator[](std::uint64_t share) const {
    const Offset first = static_cast<Offset>(share) << size_bits();
    return {first, at_most(items.value() - first, Offset{1} << size_bits())};
  }
  STARLING_INLINE void finish(std::uint64_t share, const Maybe<T>& total) const {
    totals[share] = total.value;
  }
};

template <class Offset, class T, class Finish>
struct AllShares {
  Shares<Offset, T> shares;
  Finish finish;

  [[nodiscard]] STARLING_INLINE static Index count() { return 1; }
  STARLING_INLINE Span<Index> operator[](std::uint64_t /*only*/) const {
    return {0, static_cast<Index>(shares.count())};
  }
};

template <class T, class Input, class Offset, class Operator, class Finish, class Env>
  requires(Env::cooperative)
void reduce_into(Input input, Count<Offset> count, Operator combine, Finish finish, const Env& env) {
  using Tuning = typename Env::Tuning;
  using First = ReduceKernel<Tuning, T, Input, Operator, Shares<Offset, T>>;
  using Second = ReduceKernel<Tuning, T, const T*, Operator, AllShares<Offset, T, Finish>>;
  const Offset most = at_most(divide_up(count.capacity(), First::tile_size), Tuning::most_reduce_shares);
  const Temporaries<T> room(env.resource(), most);
  if (room.is_size_query()) return;
  const Shares<Offset, T> shares{count, First::tile_size, Tuning::most_reduce_shares,
                                 std::get<0>(room.arrays())};
  env.executor().launch(First{{input, combine}, shares}, most);
  env.executor().launch(Second{{shares.totals, combine}, {shares, finish}}, 1);
}

template <class T, class Input, class Offset, class Operator, class Finish, class Env>
  requires(!Env::cooperative)
void reduce_into(Input input, Count<Offset> count, Operator combine, Finish finish, const Env& env) {
  const Temporaries<T> room(env.resource(), Chunks<Offset>{count.capacity()}.count());
  if (room.is_size_query()) return;
  T* totals = std::get<0>(room.arrays());
  const Chunks<Offset> chunks{count.value()};
  env.executor().for_each_task(chunks.count(), [&](Offset chunk) {
    const auto item = [&](Offset index) { return static_cast<T>(read(input, index)); };
    totals[chunk] = fold_span<T>(item, chunks.begin(chunk), chunks.size(chunk), combine);
  });
  const auto of_chunk = [&](Offset chunk) { return totals[chunk]; };
  finish(0, chunks.items == 0 ? Maybe<T>{}
                              : Maybe<T>{fold_span<T, Offset>(of_chunk, 0, chunks.count(), combine), true});
}

template <class T>
constexpr T highest() {
  return std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                              : std::numeric_limits<T>::max();
}

template <class T>
constexpr T lowest() {
  return std::numeric_limits<T>::has_infinity ? -std::numeric_limits<T>::infinity()
                                              : std::numeric_limits<T>::lowest();
}

template <class Input, class Offset>
struct Numbered {
  Input input;
  STARLING_INLINE Extremum<ValueOf<Input>, Offset> operator[](Offset index) const {
    return {read(input, index), index};
  }
};

/// Of equal items the left one wins.
template <bool largest>
struct Better {
  template <class T>
  STARLING_INLINE T operator()(const T& a, const T& b) const {
    return (largest ? a.value < b.value : b.value < a.value) ? b : a;
  }
};

template <class Output, class T>
struct TotalOr {
  Output output;
  T none;
  STARLING_INLINE void operator()(std::uint64_t index, const Maybe<T>& total) const {
    output[index] = total.exists ? total.value : none;
  }
};

template <bool largest, class Input, class Offset, class Output, class Env>
void find_extremum(Input input, Count<Offset> count, Output output, const Env& env) {
  using T = ValueOf<Input>;
  using Found = Extremum<T, Offset>;
  const Found none{largest ? lowest<T>() : highest<T>(), ~Offset{0}};
  reduce_into<Found>(Numbered<Input, Offset>{input}, count, Better<largest>{},
                     TotalOr<Output, Found>{output, none}, env);
}

}  // namespace detail

/// output[0] combines `initial` and all the items, in order and in the type of `initial`.
template <class Input, class Size, class Output, class Initial, class Operator, class Env>
void reduce(Input input, Size count, Output output, Initial initial, Operator combine, const Env& env) {
  using T = typename detail::Unstored<Initial>::type;
  auto operation = detail::operator_for<Env::determinism, T>(combine);
  detail::reduce_into<T>(
      input, detail::count_in(count, env), operation,
      detail::TotalOutput<Output, Initial, decltype(operation)>{output, initial, operation}, env);
}

/// Adds in the output's type.
template <class Input, class Size, class Output, class Env>
void sum(Input input, Size count, Output output, const Env& env) {
  primitives::reduce(input, count, output, detail::ValueOf<Output>{}, Sum{}, env);
}

/// The minimum of no items is infinity, or the largest integer.
template <class Input, class Size, class Output, class Env>
void min(Input input, Size count, Output output, const Env& env) {
  primitives::reduce(input, count, output, detail::highest<detail::ValueOf<Input>>(), Min{}, env);
}

template <class Input, class Size, class Output, class Env>
void max(Input input, Size count, Output output, const Env& env) {
  primitives::reduce(input, count, output, detail::lowest<detail::ValueOf<Input>>(), Max{}, env);
}

/// output[0] is the Extremum of the first smallest item.
template <class Input, class Size, class Output, class Env>
void arg_min(Input input, Size count, Output output, const Env& env) {
  detail::find_extremum<false>(input, detail::count_in(count, env), output, env);
}

template <class Input, class Size, class Output, class Env>
void arg_max(Input input, Size count, Output output, const Env& env) {
  detail::find_extremum<true>(input, detail::count_in(count, env), output, env);
}

}  // namespace starling::primitives
