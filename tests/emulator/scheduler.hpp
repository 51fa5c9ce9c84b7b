// Runs a GPU grid on one CPU thread: a fibre for each thread, several blocks alive, and a seeded choice of
// who runs next. It finds missing barriers, divergent ones, reads of unwritten shared memory and deadlocks.
// It cannot see memory ordering or speed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>

namespace starling::tests {

struct Thread;

/// The counterpart of CudaContext.
class EmulatedContext {
 public:
  explicit EmulatedContext(Thread& thread) : self_(&thread) {}

  [[nodiscard]] unsigned thread() const;
  [[nodiscard]] unsigned lane() const { return thread() % 32; }
  [[nodiscard]] unsigned warp() const { return thread() / 32; }
  [[nodiscard]] unsigned block() const;
  [[nodiscard]] unsigned blocks() const;

  void sync_block() const;
  void sync_warp() const;
  void pause() const;
  static void prefetch(const void* /*address*/) {}
  [[nodiscard]] std::uint32_t ballot(bool vote) const;
  [[nodiscard]] std::uint32_t lanes_alike(std::uint32_t word, std::uint32_t bit) const {
    const std::uint32_t lanes = ballot((word & bit) != 0);
    return (word & bit) != 0 ? lanes : ~lanes;
  }
  [[nodiscard]] std::uint32_t shuffle_word(std::uint32_t word, unsigned from_lane) const;
  [[nodiscard]] std::uint32_t shuffle_word_up(std::uint32_t word, unsigned distance) const {
    return shuffle_word(word, lane() >= distance ? lane() - distance : lane());
  }
  [[nodiscard]] std::uint32_t merge_bits(std::uint32_t bits) const;
  [[nodiscard]] std::uint32_t sum(std::uint32_t value) const;

 private:
  Thread* self_;
};

/// The kernel would hang or be undefined on a GPU.
struct KernelFault : std::logic_error {
  using std::logic_error::logic_error;
};

/// Memory that nothing has written holds this byte: NaN as a float, and far out of range as an index.
inline constexpr int poison = 0xff;

struct Grid {
  unsigned blocks;
  unsigned threads;
  std::size_t shared_bytes;
  std::function<void(const EmulatedContext&, void* shared)> body;
};

void run_grid(const Grid& grid, std::uint64_t seed);

}  // namespace starling::tests
