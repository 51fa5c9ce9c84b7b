// The ranks that share one simulation, as one of them sees the others. They are threads or MPI processes.
// All must make the same calls in the same order.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "primitives/memory/memory.hpp"

namespace starling::sim::detail {

/// What one rank has done so far.
struct Effort {
  double seconds = 0;  ///< With the waiting.
  double waiting = 0;  ///< For other ranks, and for messages.

  [[nodiscard]] double work() const { return seconds - waiting; }

  Effort operator+(const Effort& more) const { return {seconds + more.seconds, waiting + more.waiting}; }
  Effort operator-(const Effort& before) const {
    return {seconds - before.seconds, waiting - before.waiting};
  }
};

/// One round of messages, with an entry for each rank. Both ends know each size. Most may be empty.
struct Round {
  explicit Round(unsigned ranks) : outgoing(ranks), incoming(ranks) {}

  std::vector<std::span<const std::byte>> outgoing;
  std::vector<std::span<std::byte>> incoming;
  primitives::Memory* memory = nullptr;  ///< Where they lie, unless that is the host.
};

class Ranks {
 public:
  Ranks(unsigned rank, unsigned size, unsigned on_host) : rank_(rank), size_(size), on_host_(on_host) {}
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  [[nodiscard]] unsigned rank() const { return rank_; }
  [[nodiscard]] unsigned size() const { return size_; }
  [[nodiscard]] unsigned ranks_on_host() const { return on_host_; }

  [[nodiscard]] Effort effort() const {
    Effort so_far = effort_;
    so_far.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
    return so_far;
  }

  void exchange(const Round& round) {
    if (round.memory != nullptr) round.memory->wait();  // for the packing, which is work
    const double start = effort().seconds;
    deliver(round);
    effort_.waiting += effort().seconds - start;
  }

  /// Every rank's values, in the order of the ranks. Rank r has counts[r].
  template <class T>
  [[nodiscard]] std::vector<T> gather(std::span<const T> own, const std::vector<std::size_t>& counts) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::size_t total = 0;
    for (const std::size_t count : counts) total += count;
    std::vector<T> all(total);
    Round round(size_);
    for (std::size_t other = 0, first = 0; other < size_; first += counts[other++]) {
      round.outgoing[other] = std::as_bytes(own);
      round.incoming[other] = std::as_writable_bytes(std::span(all).subspan(first, counts[other]));
    }
    exchange(round);
    return all;
  }

  /// Each rank has as many.
  template <class T>
  [[nodiscard]] std::vector<T> gather_rows(const std::vector<T>& own) {
    return gather<T>(own, std::vector<std::size_t>(size_, own.size()));
  }

  template <class T>
  [[nodiscard]] std::vector<T> gather(const T& own) {
    return gather_rows(std::vector<T>{own});
  }

  /// From now on rounds throw the first such cause: here, and at least on the first rank, which ends the job.
  virtual void abandon(const std::string& cause) = 0;

  /// Returns once this rank's messages have arrived, and its own buffers are free again.
  virtual void deliver(const Round& round) = 0;

 private:
  unsigned rank_;
  unsigned size_;
  unsigned on_host_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Effort effort_;
};

}  // namespace starling::sim::detail
