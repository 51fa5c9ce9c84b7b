// Sends the rows of the host's arrays to other ranks, one array after another.
#pragma once

#include <cstring>

#include "sim/ranks/communicator.hpp"

namespace starling::sim::detail {

/// Rows arrive in the order of their senders, and each sender's in its own order.
class Shuffle {
 public:
  /// address(row, send) calls send(rank) for each rank that gets a copy of the row.
  template <class Address>
  Shuffle(const Communicator& ranks, std::size_t rows, const Address& address)
      : ranks_(ranks), sent_(ranks.size()) {
    for (std::size_t row = 0; row < rows; ++row) address(row, [&](unsigned rank) { ++sent_[rank]; });
    std::vector<std::size_t> next(sent_.size());
    std::exclusive_scan(sent_.begin(), sent_.end(), next.begin(), std::size_t{0});
    rows_.resize(next.back() + sent_.back());
    for (std::uint32_t row = 0; row < rows; ++row)
      address(row, [&](unsigned rank) { rows_[next[rank]++] = row; });
    const std::vector<std::size_t> one_each(ranks.size(), 1);
    received_ = ranks.all_to_all<std::size_t>(sent_, one_each, one_each);
  }

  /// Each row goes to the rank whose slice has its place.
  static Shuffle to_places(const Communicator& ranks, std::span<const std::uint64_t> places,
                           const Slices& slices) {
    return {ranks, places.size(),
            [&](std::size_t row, const auto& send) { send(slices.holder_of(places[row])); }};
  }

  [[nodiscard]] std::size_t arrivals() const { return std::reduce(received_.begin(), received_.end()); }

  /// A row has `width` values.
  template <class T>
  [[nodiscard]] std::vector<T> carry(std::span<const T> values, std::size_t width = 1) const {
    std::vector<T> packed(rows_.size() * width);
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < rows_.size(); ++i)
      std::memcpy(&packed[i * width], &values[rows_[i] * width], width * sizeof(T));
    return ranks_.all_to_all<T>(packed, sent_, received_, width);
  }

  /// Returns an answer to each arrival to its row. Each row must have gone to one rank.
  template <class T>
  [[nodiscard]] std::vector<T> carry_back(const std::vector<T>& answers) const {
    const std::vector<T> packed = ranks_.all_to_all<T>(answers, received_, sent_);
    std::vector<T> by_row(packed.size());
    for (std::size_t i = 0; i < packed.size(); ++i) by_row[rows_[i]] = packed[i];
    return by_row;
  }

 private:
  Communicator ranks_;
  std::vector<std::size_t> sent_;
  std::vector<std::size_t> received_;
  std::vector<std::uint32_t> rows_;  ///< By their receiver.
};

/// The entries at these places of a list, of which this rank has a slice. Each rank may ask for others.
template <class T>
std::vector<T> fetch(const Communicator& ranks, std::span<const T> slice,
                     std::span<const std::uint64_t> places) {
  const Slices slices = ranks.slices_with(slice.size());
  const auto look_up = [&, first = slices.own().first](std::span<const std::uint64_t> wanted) {
    std::vector<T> values(wanted.size());
    std::ranges::transform(wanted, values.begin(), [&](std::uint64_t place) { return slice[place - first]; });
    return values;
  };
  if (ranks.is_alone()) return look_up(places);
  const Shuffle questions = Shuffle::to_places(ranks, places, slices);
  return questions.carry_back(look_up(questions.carry(places)));
}

}  // namespace starling::sim::detail
