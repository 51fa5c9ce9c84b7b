// Reductions and scans across a warp, in the order of core/pairwise.hpp. All 32 lanes must take part.
#pragma once

#include "primitives/cooperative/warp.hpp"
#include "primitives/core/pairwise.hpp"

namespace starling::primitives::detail {

/// Lane 0 gets the total of the first `present` lanes.
template <unsigned lanes = warp_size, class Context, class T, class Operator>
STARLING_DEVICE T warp_fold(const Context& context, T value, unsigned present, const Operator& combine) {
  STARLING_UNROLL
  for (unsigned distance = 1; distance < lanes; distance *= 2) {
    const T right = shuffle(context, value, context.lane() + distance);
    if (present == warp_size || context.lane() + distance < present) value = combine(value, right);
  }
  return value;
}

/// The up-sweep of a work-efficient scan (Blelloch 1990). Each lane gets the total of the largest aligned
/// block of 2^k lanes that ends with it.
template <unsigned lanes = warp_size, class Context, class T, class Operator>
STARLING_DEVICE T warp_sweep_up(const Context& context, T value, const Operator& combine) {
  STARLING_UNROLL
  for (unsigned distance = 1; distance < lanes; distance *= 2) {
    const T left = shuffle_up(context, value, distance);
    if ((context.lane() + 1) % (2 * distance) == 0) value = combine(left, value);
  }
  return value;
}

/// The down-sweep: the exclusive prefix of lane `place`. `block` is the result of `warp_sweep_up`, and
/// `before` is the prefix of lane 0.
template <unsigned lanes = warp_size, class Context, class T, class Operator>
STARLING_DEVICE Maybe<T> warp_sweep_down(const Context& context, const T& block, unsigned place,
                                         Maybe<T> before, const Operator& combine) {
  STARLING_UNROLL
  for (unsigned size = lanes / 2; size > 0; size /= 2) {
    const T left = shuffle(context, block, place / size * size - 1);
    if ((place & size) != 0) before = before.then(left, combine);
  }
  return before;
}

}  // namespace starling::primitives::detail
