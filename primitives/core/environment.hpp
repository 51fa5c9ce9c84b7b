// What every algorithm is called with: where to run, how to tile the work, and room for temporaries.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include "primitives/core/count.hpp"
#include "primitives/executor/buffer.hpp"

namespace starling::primitives {

/// Tile shapes of the cooperative kernels. Tests use tiny ones, so that small inputs cross many tiles.
struct DefaultTuning {
  static constexpr unsigned radix_bits = 8;  ///< A block has one thread per digit.
  static constexpr unsigned sort_items = 16;
  static constexpr unsigned small_sort_items = 4;  ///< Spreads a short sort over more multiprocessors.
  static constexpr Index small_sort_limit = Index{1} << 19U;
  static constexpr unsigned threads = 256;
  static constexpr unsigned scan_bytes = 60;  ///< Per thread.
  static constexpr Index most_reduce_blocks = 1024;
};

template <class ExecutorType, class TuningType = DefaultTuning>
class Environment {
 public:
  using Executor = ExecutorType;
  using Tuning = TuningType;
  static constexpr bool cooperative = Executor::cooperative;

  explicit Environment(Executor& executor) : executor_(&executor) {}

  [[nodiscard]] Executor& executor() const { return *executor_; }

  /// Arrays that work queued before the next call may use. Algorithms size them by capacity, never by count,
  /// so a chain that has run once does not allocate again.
  template <class... T, class... Size>
  std::tuple<T*...> temporaries(Size... sizes) {
    const std::size_t needed = (padded(sizeof(T) * sizes) + ...);
    if (needed > storage_.size()) {
      storage_ = {};
      storage_ = Buffer<std::byte>(*executor_, needed);
    }
    std::byte* next = storage_.data();
    return {reinterpret_cast<T*>(std::exchange(next, next + padded(sizeof(T) * sizes)))...};
  }

 private:
  static std::size_t padded(std::size_t bytes) { return divide_up<std::size_t>(bytes, 256) * 256; }

  Executor* executor_;
  Buffer<std::byte> storage_;
};

}  // namespace starling::primitives
