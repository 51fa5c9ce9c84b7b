// A stable least-significant-digit radix sort.
#pragma once

#include <algorithm>
#include <concepts>
#include <stdexcept>
#include <utility>

#include "primitives/core/environment.hpp"
#include "primitives/executor/chunks.hpp"
#include "primitives/sort/histogram_kernel.hpp"
#include "primitives/sort/scatter_kernel.hpp"

namespace starling::primitives {

/// A look-back word keeps two of its 32 bits for flags.
inline constexpr Index most_sorted_items = (Index{1} << 30U) - 1;

namespace detail {

template <unsigned rows, class Input, class Key, class Value, class Env>
void sort_in_tiles(Input input, Count count, Pairs<Key*, Value*> output, unsigned key_bits, Env& env) {
  constexpr unsigned bits = Env::Tuning::radix_bits;
  constexpr unsigned radix = Digits<bits>::radix;
  constexpr Index tile_size = radix * rows;
  const Digits<bits> digits{key_bits};
  const unsigned passes = digits.passes();
  const Index tiles = divide_up(count.capacity(), tile_size);
  const Index spare_size = passes > 1 ? count.capacity() : 0;
  const std::size_t counter_size = std::size_t{passes} * (radix + 1);

  const auto storage = env.template temporaries<Key, Value, Index, Index>(
      spare_size, spare_size, counter_size, std::size_t{tiles} * passes * radix);
  const Pairs<Key*, Value*> spare{std::get<0>(storage), std::get<1>(storage)};
  Index* tickets = std::get<2>(storage);
  Index* histograms = tickets + passes;
  Index* look_back = std::get<3>(storage);

  env.executor().clear(tickets, counter_size * sizeof(Index));
  env.executor().launch(HistogramKernel<bits, decltype(input.keys)>{input.keys, count, digits, histograms,
                                                                    look_back, tile_size},
                        tiles);
  alternate_passes(passes, input, output, spare, [&](unsigned pass, auto from, Pairs<Key*, Value*> to) {
    env.executor().launch(
        ScatterKernel<bits, rows, Key, Value, decltype(from)>{
            from, to, count, digits, pass, histograms + std::size_t{pass} * radix, look_back, tickets + pass},
        tiles);
  });
}

template <class Input, class Key, class Value, class Env>
void sort_in_chunks(Input input, Count count, Pairs<Key*, Value*> output, unsigned key_bits, Env& env) {
  const Digits<8> digits{key_bits};
  constexpr std::size_t radix = Digits<8>::radix;
  const Chunks chunks{count.value()};
  const auto storage = env.template temporaries<Key, Value, Index>(count.capacity(), count.capacity(),
                                                                   Chunks{count.capacity()}.count() * radix);
  const Pairs<Key*, Value*> spare{std::get<0>(storage), std::get<1>(storage)};
  Index* starts = std::get<2>(storage);  // [chunk][digit]

  alternate_passes(digits.passes(), input, output, spare,
                   [&](unsigned pass, auto from, Pairs<Key*, Value*> to) {
                     env.executor().for_each_task(chunks.count(), [&](Index chunk) {
                       Index counts[radix] = {};
                       for (Index item = Chunks::begin(chunk); item < chunks.end(chunk); ++item) {
                         ++counts[digits.of(from.keys[item], pass)];
                       }
                       std::copy_n(counts, radix, starts + chunk * radix);
                     });
                     Index total = 0;
                     for (std::size_t digit = 0; digit < radix; ++digit) {
                       for (Index chunk = 0; chunk < chunks.count(); ++chunk) {
                         total += std::exchange(starts[chunk * radix + digit], total);
                       }
                     }
                     env.executor().for_each_task(chunks.count(), [&](Index chunk) {
                       Index next[radix];
                       std::copy_n(starts + chunk * radix, radix, next);
                       for (Index item = Chunks::begin(chunk); item < chunks.end(chunk); ++item) {
                         const Key key = from.keys[item];
                         const Index place = next[digits.of(key, pass)]++;
                         to.keys[place] = key;
                         to.values[place] = from.values[item];
                       }
                     });
                   });
}

}  // namespace detail

/// Sorts pairs by the low `key_bits` bits of their keys, ascending; equal ones keep their order. The outputs
/// must not overlap the inputs.
template <class Keys, class Values, std::unsigned_integral Key, class Value, class Env>
void sort_pairs(Keys keys, Values values, Count count, Key* sorted_keys, Value* sorted_values,
                unsigned key_bits, Env& env) {
  if (key_bits == 0 || key_bits > 8 * sizeof(Key))
    throw std::invalid_argument("sort_pairs: no such key bits");
  if (count.capacity() > most_sorted_items) throw std::length_error("sort_pairs: 2^30 items or more");
  const detail::Pairs<Keys, Values> input{keys, values};
  const detail::Pairs<Key*, Value*> output{sorted_keys, sorted_values};
  if constexpr (!Env::cooperative) {
    detail::sort_in_chunks(input, count, output, key_bits, env);
  } else if (count.capacity() <= Env::Tuning::small_sort_limit) {
    detail::sort_in_tiles<Env::Tuning::small_sort_items>(input, count, output, key_bits, env);
  } else {
    detail::sort_in_tiles<Env::Tuning::sort_items>(input, count, output, key_bits, env);
  }
}

}  // namespace starling::primitives
