// States of a live run to go back to, within a budget of memory. A run repeats to the bit, so any step
// between two of them can be had again from the earlier one.
#pragma once

#include <cstdint>
#include <future>
#include <vector>

#include "app/viewer/session/status.hpp"
#include "sim/particles/saved_state.hpp"
#include "sim/simulation.hpp"

namespace starling::app {

struct Mark {
  Mark(const sim::Simulation& simulation, std::vector<sim::Change> changes, Census particles, History drifts);

  std::uint64_t step;
  sim::Settings settings;
  std::vector<sim::Change> past;  ///< The changes that led here.
  Census census;
  History history;
  double bytes = 0;
  std::shared_future<sim::detail::SavedState> state;
};

class Timeline {
 public:
  explicit Timeline(double most_bytes) : most_bytes_(most_bytes) {}

  /// After the others. Where there are too many, those that lie closest together go, but never the first or
  /// last.
  void add(Mark mark);
  /// From this step on, but never the first.
  void drop_from(std::uint64_t step);

  /// The last that is not after this step.
  [[nodiscard]] const Mark& before(std::uint64_t step) const;
  [[nodiscard]] const std::vector<Mark>& marks() const { return marks_; }
  [[nodiscard]] double bytes() const;

 private:
  double most_bytes_;
  std::vector<Mark> marks_;
};

}  // namespace starling::app
