#include "tests/emulator/scheduler.hpp"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <cstring>
#include <list>
#include <random>
#include <vector>

namespace starling::tests {
namespace {

using boost::context::fiber;

constexpr unsigned lanes = 32;
constexpr unsigned resident_blocks = 3;
constexpr std::size_t stack_bytes = std::size_t{128} << 10U;

// A grid is deadlocked when its warps keep pausing and none gets through a stretch of real work.
constexpr unsigned stretch_of_work = 100;
constexpr unsigned most_idle_turns = 20000;

enum class State : std::uint8_t {
  ready,
  paused,
  finished,
  sync_block,
  sync_warp,
  ballot,
  shuffle,
  merge,
  sum
};

struct Block;

}  // namespace

struct Thread {
  Block* block = nullptr;
  unsigned index = 0;
  State state = State::ready;
  std::uint32_t word = 0;  ///< The argument of a warp operation, and then its result.
  unsigned from_lane = 0;
  fiber scheduler;
  fiber self;

  std::uint32_t stop_at(State reason, std::uint32_t argument = 0) {
    state = reason;
    word = argument;
    scheduler = std::move(scheduler).resume();
    return word;
  }
};

namespace {

struct Block {
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  unsigned index;
  unsigned grid_size;
  std::vector<Line> shared;
  std::vector<Thread> threads;
  std::vector<unsigned> turns_since_pause;

  Block(const Grid& grid, unsigned block_index)
      : index(block_index),
        grid_size(grid.blocks),
        shared(grid.shared_bytes / sizeof(Line) + 1),
        threads(grid.threads),
        turns_since_pause(grid.threads / lanes) {
    thread_local boost::context::pooled_fixedsize_stack stacks(stack_bytes, 256, 256);
    std::memset(shared.data(), poison, shared.size() * sizeof(Line));
    for (unsigned number = 0; number < grid.threads; ++number) {
      Thread& thread = threads[number];
      thread.block = this;
      thread.index = number;
      thread.self = fiber(std::allocator_arg, stacks, [this, &thread, &grid](fiber&& scheduler) {
        thread.scheduler = std::move(scheduler);
        grid.body(EmulatedContext(thread), shared.data());
        thread.state = State::finished;
        return std::move(thread.scheduler);
      });
    }
  }

  [[nodiscard]] bool all_are(State state) const {
    return std::ranges::all_of(threads, [state](const Thread& thread) { return thread.state == state; });
  }

  [[nodiscard]] bool is_stuck() const {
    return std::ranges::all_of(threads, [](const Thread& thread) {
      return thread.state == State::finished || thread.state == State::sync_block;
    });
  }
};

/// Carries out the warp operation at which all the lanes have stopped.
void complete_warp_operation(Thread* warp) {
  std::array<std::uint32_t, lanes> words{};
  std::uint32_t merged = 0;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    words[lane] = warp[lane].word;
    merged = warp[lane].state == State::sum ? merged + words[lane] : merged | words[lane];
  }
  for (unsigned lane = 0; lane < lanes; ++lane) {
    warp[lane].word = warp[lane].state == State::shuffle ? words[warp[lane].from_lane % lanes] : merged;
    warp[lane].state = State::ready;
  }
}

/// Runs each lane to its next stop, in a random order. Returns whether the warp is known to make progress.
bool take_turn(Block& block, unsigned warp_index, std::mt19937_64& random) {
  Thread* warp = &block.threads[std::size_t{warp_index} * lanes];
  const auto scramble = static_cast<unsigned>(random());
  bool ran = false;
  bool paused = false;
  for (unsigned turn = 0; turn < lanes; ++turn) {
    Thread& thread = warp[(turn * (scramble | 1U) + (scramble >> 8U)) % lanes];
    if (thread.state != State::ready && thread.state != State::paused) continue;
    thread.self = std::move(thread.self).resume();
    ran = true;
    paused |= thread.state == State::paused;
  }
  if (paused) block.turns_since_pause[warp_index] = 0;
  if (paused || !ran) return false;

  const State state = warp[0].state;
  if (std::any_of(warp, warp + lanes, [state](const Thread& thread) { return thread.state != state; })) {
    throw KernelFault("the lanes of a warp diverged at an operation that needs them all");
  }
  if (state != State::finished && state != State::sync_block) {
    complete_warp_operation(warp);
    return ++block.turns_since_pause[warp_index] > stretch_of_work;
  }
  if (block.all_are(State::sync_block)) {
    for (Thread& thread : block.threads) thread.state = State::ready;
  } else if (block.is_stuck() && !block.all_are(State::finished)) {
    throw KernelFault("some warps of a block left while others wait at a barrier");
  }
  return true;
}

}  // namespace

unsigned EmulatedContext::thread() const { return self_->index; }
unsigned EmulatedContext::block() const { return self_->block->index; }
unsigned EmulatedContext::blocks() const { return self_->block->grid_size; }
void EmulatedContext::sync_block() const { self_->stop_at(State::sync_block); }
void EmulatedContext::sync_warp() const { self_->stop_at(State::sync_warp); }
void EmulatedContext::pause() const { self_->stop_at(State::paused); }
std::uint32_t EmulatedContext::merge_bits(std::uint32_t bits) const {
  return self_->stop_at(State::merge, bits);
}

std::uint32_t EmulatedContext::sum(std::uint32_t value) const { return self_->stop_at(State::sum, value); }

std::uint32_t EmulatedContext::ballot(bool vote) const {
  return self_->stop_at(State::ballot, vote ? 1U << lane() : 0);
}

std::uint32_t EmulatedContext::shuffle_word(std::uint32_t word, unsigned from_lane) const {
  self_->from_lane = from_lane;
  return self_->stop_at(State::shuffle, word);
}

void run_grid(const Grid& grid, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<unsigned> waiting(grid.blocks);  // CUDA promises no order of blocks
  for (unsigned block = 0; block < grid.blocks; ++block) waiting[block] = block;
  std::ranges::shuffle(waiting, random);

  std::list<Block> alive;
  for (unsigned idle_turns = 0; !waiting.empty() || !alive.empty();) {
    for (; !waiting.empty() && alive.size() < resident_blocks; waiting.pop_back()) {
      alive.emplace_back(grid, waiting.back());
    }
    // One warp runs for a burst, so that some get far ahead of others.
    const auto block = std::next(alive.begin(), static_cast<std::ptrdiff_t>(random() % alive.size()));
    const auto warp = static_cast<unsigned>(random() % (grid.threads / lanes));
    bool progressed = false;
    for (auto burst = random() % 16 + 1; burst > 0; --burst) progressed |= take_turn(*block, warp, random);
    idle_turns = progressed ? 0 : idle_turns + 1;
    if (idle_turns > most_idle_turns) throw KernelFault("deadlock: every warp waits for another");
    if (progressed && block->all_are(State::finished)) alive.erase(block);
  }
}

}  // namespace starling::tests
