// What the host's code asks of all ranks together. They all run the same program, each on its slice of the
// particles, and must make the same calls in the same order. For a single rank every call is trivial.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/ranks/stretch.hpp"

namespace starling::sim::detail {

class Ranks;

/// How a list is divided: each rank holds a stretch, in the order of the ranks.
struct Slices {
  std::vector<std::uint64_t> bounds;
  unsigned rank;

  [[nodiscard]] std::uint64_t total() const { return bounds.back(); }
  [[nodiscard]] Stretch own() const { return {bounds[rank], bounds[rank + 1]}; }
  [[nodiscard]] unsigned holder_of(std::uint64_t place) const {
    return static_cast<unsigned>(std::ranges::upper_bound(bounds, place) - bounds.begin() - 1);
  }
};

class Communicator {
 public:
  Communicator() = default;
  explicit Communicator(Ranks& ranks);

  /// Null for a single rank.
  [[nodiscard]] Ranks* transport() const { return transport_; }
  [[nodiscard]] unsigned rank() const { return rank_; }
  [[nodiscard]] unsigned size() const { return size_; }
  [[nodiscard]] bool is_first() const { return rank_ == 0; }
  [[nodiscard]] bool is_alone() const { return size_ == 1; }
  /// Of all the particles, the part that this rank's host must hold.
  [[nodiscard]] double share_of_host() const;

  /// Needs no messages.
  [[nodiscard]] Slices even_slices(std::uint64_t total) const;
  [[nodiscard]] Slices slices_with(std::uint64_t own_size) const;

  /// Each rank's value, in their order.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const T& own) const {
    return all_to_all(std::span(&own, 1), {}, std::vector<std::size_t>(size_, 1));
  }

  /// All ranks' values, one after another.
  template <class T>
  [[nodiscard]] std::vector<T> joined(const std::vector<T>& own) const {
    return all_to_all(std::span(own), {}, gather(own.size()));
  }

  /// The same, but the others get nothing.
  template <class T>
  [[nodiscard]] std::vector<T> joined_on_first(const std::vector<T>& own) const {
    std::vector<std::size_t> sent(size_);
    sent.front() = own.size();
    const std::vector<std::size_t> sizes = gather(own.size());
    return all_to_all(std::span(own), sent, is_first() ? sizes : std::vector<std::size_t>(size_));
  }

  template <class T>
  [[nodiscard]] T of_first(T value) const {
    pass_on(value, 0, {0, size_});
    return value;
  }

  /// The first that is not empty.
  [[nodiscard]] std::string first_text(const std::string& own) const;

  /// In the order of the ranks.
  template <class T, class Combine>
  [[nodiscard]] T reduce(const T& own, const Combine& combine) const {
    const std::vector<T> all = gather(own);
    return std::accumulate(all.begin() + 1, all.end(), all.front(), combine);
  }

  template <class T>
  [[nodiscard]] T sum(const T& own) const {
    return reduce(own, std::plus<T>{});
  }

  /// Entry by entry. Each rank adds up a slice.
  template <class T>
  [[nodiscard]] std::vector<T> sums(std::vector<T> own) const {
    if (is_alone()) return own;
    const Slices slices = even_slices(own.size());
    std::vector<std::size_t> sizes(size_);
    std::adjacent_difference(slices.bounds.begin() + 1, slices.bounds.end(), sizes.begin());
    const std::size_t size = sizes[rank_];
    own = all_to_all<T>(own, sizes, std::vector(size_, size));
    for (std::size_t first = size; first < own.size(); first += size) {
      for (std::size_t i = 0; i < size; ++i) own[i] = own[i] + own[first + i];
    }
    return all_to_all<T>(std::span(own).first(size), {}, sizes);
  }

  template <class T>
  [[nodiscard]] T largest(const T& own) const {
    return std::ranges::max(gather(own));
  }

  template <class T>
  [[nodiscard]] T least(const T& own) const {
    return std::ranges::min(gather(own));
  }

  [[nodiscard]] bool any(bool own) const { return largest<char>(own ? 1 : 0) != 0; }

  /// Each rank calls add(value) after the one before it, and all get the result. So a sum of reals has the
  /// bits that a single rank would find, and takes as long.
  template <class T, class Add>
  [[nodiscard]] T in_turn(T value, const Add& add) const {
    for (unsigned turn = 0; turn < size_; ++turn) {
      if (turn == rank_) add(value);
      pass_on(value, turn, turn + 1 < size_ ? Stretch{turn + 1, turn + 2} : Stretch{0, size_});
    }
    return value;
  }

  /// Each rank gets the next `sent[rank]` values; with no such counts, all get all. `width` values count as
  /// one.
  template <class T>
  [[nodiscard]] std::vector<T> all_to_all(std::span<const T> values, const std::vector<std::size_t>& sent,
                                          const std::vector<std::size_t>& received,
                                          std::size_t width = 1) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> arrivals(width * std::reduce(received.begin(), received.end()));
    exchange(std::as_bytes(values), sent, std::as_writable_bytes(std::span(arrivals)), received,
             width * sizeof(T));
    return arrivals;
  }

  /// For work that needs no messages and may fail on some ranks only. All then throw the first one's fault.
  template <class Fault = std::runtime_error, class Work>
  void agree_on(const Work& work) const {
    if (is_alone()) return work();
    std::string cause;
    try {
      work();
    } catch (const Fault& fault) {
      cause = fault.what();
    }
    if (cause = first_text(cause); !cause.empty()) throw Fault(cause);
  }

  /// The others wait, and share its fault.
  template <class Work>
  void on_first(const Work& work) const {
    agree_on([&] {
      if (is_first()) work();
    });
  }

  /// Call it in a handler that goes on, unless all ranks have the same fault. The others would wait for ever;
  /// now their next call throws, as does this rank's.
  void abandon_for_current_fault() const;

 private:
  void exchange(std::span<const std::byte> values, const std::vector<std::size_t>& sent,
                std::span<std::byte> arrivals, const std::vector<std::size_t>& received,
                std::size_t bytes_each) const;
  void send(std::span<std::byte> value, unsigned from, Stretch to) const;

  /// A vector must have the same size on all ranks.
  template <class T>
  void pass_on(T& value, unsigned from, Stretch to) const {
    if constexpr (std::is_trivially_copyable_v<T>) {
      send(std::as_writable_bytes(std::span(&value, 1)), from, to);
    } else {
      send(std::as_writable_bytes(std::span(value)), from, to);
    }
  }

  Ranks* transport_ = nullptr;
  unsigned rank_ = 0;
  unsigned size_ = 1;
};

}  // namespace starling::sim::detail
