// A simulation that can be changed and taken back. Its journal always leads from the scene's start to the
// present state, to the bit.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "app/viewer/session/pace.hpp"
#include "app/viewer/session/timeline.hpp"
#include "sim/scene/replay/playback.hpp"

namespace starling::app {

/// After a fault, only `recover` may be called.
class LiveRun {
 public:
  LiveRun(const sim::Scene& scene, sim::Device device, double history_bytes);

  /// After going back, it repeats what came next, changes and all.
  void advance(std::uint64_t steps);
  /// After going back, this starts a new branch, and the old one is forgotten.
  void apply(const sim::Change& change);
  /// To that step or one before, from which `advance` gets there soonest.
  void approach(std::uint64_t step);
  /// To the start, with only the scene's own changes to come.
  void start_again();
  void keep();
  void rewind();
  /// To the last step that was good.
  void recover();

  [[nodiscard]] std::vector<sim::Change> journal() const;
  [[nodiscard]] sim::Simulation& simulation() { return playback_->simulation(); }
  [[nodiscard]] std::uint64_t step() const { return good_step_; }

  /// Fills in all that it knows.
  void tell(SessionStatus& status) const;

 private:
  struct Kept {
    Mark mark;
    std::vector<sim::Change> script;
    std::optional<std::uint64_t> fork = {};  ///< The first step at which a branch has started since.
  };

  [[nodiscard]] std::vector<sim::Change> script() const;
  [[nodiscard]] Mark mark() const;
  void leave_mark();
  void return_to(const Mark& mark, const std::vector<sim::Change>& script);
  void branch_at(std::uint64_t step);
  void note_changes();

  sim::Device device_;
  std::vector<sim::Change> scenes_changes_;
  Timeline timeline_;
  std::optional<Kept> kept_;
  std::vector<sim::Change> before_playback_;
  std::unique_ptr<sim::Playback> playback_;
  std::size_t changes_seen_ = 0;
  Census census_;
  History history_;
  std::uint64_t good_step_ = 0;
  std::uint64_t furthest_step_ = 0;
  std::uint64_t casts_ = 0;
  double bytes_in_use_ = 0;
  Clock::time_point next_mark_;
};

}  // namespace starling::app
