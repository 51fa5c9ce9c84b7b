// Running totals. The operator need not commute, the output may be the input, and for a given back end
// floating-point results repeat.
#pragma once

#include "primitives/core/iterators.hpp"
#include "primitives/scan/scan_engine.hpp"

namespace starling::primitives {
namespace detail {

template <class T, class Output>
struct InclusiveSink {
  Output output;

  STARLING_INLINE void no_items() const {}
  STARLING_INLINE void put(Index index, Index /*count*/, const T& /*before*/, const T& through) const {
    output[index] = through;
  }
};

template <class T, class Output, class Operator>
struct ExclusiveSink {
  Output output;
  T initial;
  Operator combine;

  STARLING_INLINE void no_items() const {}
  STARLING_INLINE void put(Index index, Index /*count*/, const T& before, const T& /*through*/) const {
    output[index] = index == 0 ? initial : combine(initial, before);
  }
};

}  // namespace detail

/// output[i] combines input[0] to input[i].
template <class Input, class Output, class Operator, class Env>
void inclusive_scan(Input input, Count count, Output output, Operator combine, Env& env) {
  using T = ValueOf<Input>;
  detail::scan_into<T>(input, count, combine, detail::InclusiveSink<T, Output>{output}, env);
}

/// output[i] combines `initial` and input[0] to input[i - 1].
template <class Input, class Output, class T, class Operator, class Env>
void exclusive_scan(Input input, Count count, Output output, T initial, Operator combine, Env& env) {
  detail::scan_into<T>(input, count, combine,
                       detail::ExclusiveSink<T, Output, Operator>{output, initial, combine}, env);
}

}  // namespace starling::primitives
