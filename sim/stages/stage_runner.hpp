// Queues a list of stages, each behind its gate, and times them. On the GPU the list becomes one CUDA graph.
#pragma once

#include <functional>
#include <iterator>

#include "sim/execution/gated_executor.hpp"
#include "sim/stages/memory_plan.hpp"
#include "sim/stages/stage_clock.hpp"

namespace starling::sim::detail {

/// For tests. With checks on, an array is filled with NaNs as its life ends, and a stage that touches a field
/// that it has not named faults.
enum class Checks : bool { off, on };

struct Poison {
  MemoryUnit* units;
  const Gate* gate;
  Path path;

  STARLING_DEVICE void operator()(std::uint64_t unit) const {
    if (gate->is_rebuilding != (path == Path::rebuild)) return;
    for (std::uint64_t& word : units[unit].words) word = ~std::uint64_t{0};
  }
};

struct ReadStageClock {
  StageClock* clock;
  std::size_t timer;

  STARLING_DEVICE void operator()(Index /*only*/) const { clock->finish(timer); }
};

template <class Executor>
class StageRunner {
 public:
  using Env = primitives::Environment<GatedExecutor<Executor>>;

  /// With no `clock`, nothing is timed.
  StageRunner(Executor& executor, const Gate* gate, StageClock* clock, Checks checks)
      : executor_(executor), gate_(gate), clock_(clock), checks_(checks) {}

  /// What stages launch on. Its gate is that of the stage being queued.
  [[nodiscard]] const Env& env() const { return env_; }

  /// Must be called again whenever the particles' arrays or the stages' settings change. All loans are lost.
  void adopt(StageList list, const ParticleSet& particles) {
    replays_.clear();
    list_ = std::move(list);
    particles_ = particles.arrays();
    lifetimes_ = lifetimes_in(list_);
    placements_ = plan_memory(list_, lifetimes_, particles, executor_, scratch_);
  }

  /// Keeps what a stage needs through an `adopt` that lists the same stages, with no less room.
  void carry_through(std::size_t index, Path path, const std::function<void()>& readopt) {
    std::vector<std::vector<std::byte>> contents;
    for_each_needed(index, path, [&](std::span<std::byte> plane) {
      contents.emplace_back(plane.size());
      if (!plane.empty()) executor_.download(contents.back().data(), plane.data(), plane.size());
    });
    readopt();
    auto content = contents.begin();
    for_each_needed(index, path, [&](std::span<std::byte> plane) {
      if (!content->empty()) executor_.upload(plane.data(), content->data(), content->size());
      ++content;
    });
  }

  /// Until the next `adopt`.
  void release_scratch() { scratch_ = {}; }

  /// Neither waits nor, after the first time, allocates, but for stages on the host. Those split the graph.
  void queue() {
    for (const std::function<void()>& replay : replays_) replay();
    if (!replays_.empty()) return;
    std::vector<std::function<void()>> replays;
    for (StageAt first = list_.stages.begin(); first != list_.stages.end();) {
      const StageAt end = std::find_if(first, list_.stages.cend(), [&](const Stage& stage) {
        return stage.is_on_host != first->is_on_host;
      });
      const auto queue_part = [this, first, end] { queue_stages(first, end); };
      queue_part();  // allocates the primitives' temporaries, which a recording must not
      replays.push_back(first->is_on_host ? queue_part : executor_.record(queue_part));
      first = end;
    }
    replays_ = std::move(replays);
  }

  // For going through the stages one at a time. Each is begun and ended, even if it does not run.

  [[nodiscard]] std::size_t stages() const { return list_.stages.size(); }
  [[nodiscard]] const Stage& stage(std::size_t index) const {
    return *std::next(list_.stages.begin(), static_cast<std::ptrdiff_t>(index));
  }

  void begin_stage(std::size_t index) {
    poison(index, [](const Lifetime& life) { return life.expires; });
  }

  void run_stage(std::size_t index) {
    const Stage& own = stage(index);
    gated_.use_flag(own.condition == Runs::always ? always_.data() : flag_for(own.condition, gate_));
    if (gated_.may_run()) own.run(checks_ == Checks::on ? fields_named_by(index) : particles_);
  }

  void end_stage(std::size_t index) {
    poison(index, [](const Lifetime& life) { return life.named & ~life.needed_after; });
    gated_.use_flag(&gate_->is_open);
    const Timer own = stage(index).timer;
    if (clock_ != nullptr && (index + 1 == stages() || stage(index + 1).timer != own)) {
      const auto timer = std::ranges::find(timers, own, &NamedTimer::timer) - timers.begin();
      gated_.for_each(1, ReadStageClock{clock_, static_cast<std::size_t>(timer)});
    }
  }

 private:
  using StageAt = std::list<Stage>::const_iterator;

  /// Visits each plane of the loans that hold something as this stage begins.
  void for_each_needed(std::size_t index, Path path,
                       const std::function<void(std::span<std::byte>)>& visit) const {
    for (const Stage& lender : list_.stages) {
      for (const Loan& loan : lender.loans) {
        const bool is_new = &lender == &stage(index) && std::ranges::count(list_.carried, loan.name) == 0;
        if (is_new || !lifetimes_.at(loan.name).occupied()[moment_of(index, path)]) continue;
        for (const Room& room : loan.rooms) {
          const std::size_t bytes = room.bytes / room.planes;
          for (std::size_t plane = 0; plane < room.planes; ++plane)
            visit({room.start + plane * bytes, bytes});
        }
      }
    }
  }

  void queue_stages(StageAt first, StageAt last) {
    while (first != last) {
      const StageAt end =
          std::find_if(first, last, [&](const Stage& stage) { return stage.condition != first->condition; });
      const auto queue_stretch = [&] {
        for (StageAt stage = first; stage != end; ++stage) queue_stage(stage);
      };
      // Even launches that find no work take a few microseconds, and a rebuild has dozens. With the checks on
      // they stay, since compute-sanitizer's synccheck and racecheck fail within a conditional node.
      if (checks_ == Checks::off && list_.may_refit && first->condition == Runs::when_rebuilding &&
          std::next(first) != end) {
        skip_unless_rebuilding(queue_stretch);
      } else {
        queue_stretch();
      }
      first = end;
    }
  }

  void skip_unless_rebuilding(const std::function<void()>& queue_work) {
    if constexpr (requires { executor_.skip_unless(&gate_->is_rebuilding, queue_work); }) {
      executor_.skip_unless(&gate_->is_rebuilding, queue_work);
    } else {
      queue_work();
    }
  }

  void queue_stage(StageAt stage) {
    const auto index = static_cast<std::size_t>(std::distance(list_.stages.cbegin(), stage));
    begin_stage(index);
    run_stage(index);
    end_stage(index);
  }

  /// The others are not null, which would say that the run lacks them, but point where nothing is mapped.
  [[nodiscard]] ParticleArrays fields_named_by(std::size_t stage) const {
    constexpr std::uintptr_t unmapped = std::uintptr_t{1} << 62U;
    ParticleArrays named = particles_;
    for (const Field& field : fields) {
      const Moments& moments = lifetimes_.at(field.name).named;
      if (field.array_in(named) != nullptr && !moments[moment_of(stage, Path::rebuild)] &&
          !moments[moment_of(stage, Path::refit)])
        field.point_at(named, reinterpret_cast<std::byte*>(unmapped));  // NOLINT(performance-no-int-to-ptr)
    }
    return named;
  }

  void poison(std::size_t stage, Moments (*ends)(const Lifetime&)) {
    if (checks_ == Checks::off) return;
    gated_.use_flag(&gate_->is_open);
    for (const auto& [name, memory] : placements_) {
      for (const Path path : paths) {
        if (!ends(lifetimes_.at(name))[moment_of(stage, path)]) continue;
        gated_.for_each(memory.size() / sizeof(MemoryUnit),
                        Poison{reinterpret_cast<MemoryUnit*>(memory.data()), gate_, path});
      }
    }
  }

  Executor& executor_;
  const Gate* gate_;
  StageClock* clock_;
  Checks checks_;
  primitives::Buffer<bool> always_{executor_, std::span<const bool>(std::array{true})};
  GatedExecutor<Executor> gated_{executor_, &gate_->is_open};
  Env env_{gated_};

  StageList list_;
  ParticleArrays particles_{};
  Lifetimes lifetimes_;
  primitives::Buffer<std::byte> scratch_;
  Placements placements_;
  std::vector<std::function<void()>> replays_;
};

}  // namespace starling::sim::detail
