#include "app/viewer/session/timeline.hpp"

#include <algorithm>
#include <utility>

namespace starling::app {

Mark::Mark(const sim::Simulation& simulation, std::vector<sim::Change> changes, Census particles,
           History drifts)
    : step(simulation.report().step),
      settings(simulation.settings()),
      past(std::move(changes)),
      census(std::move(particles)),
      history(std::move(drifts)) {
  sim::detail::SavedState saved = simulation.save();
  for (const auto& [name, array] : saved.arrays) bytes += static_cast<double>(array.bytes.size());
  // Pinned memory is slow to get and is never given back, so the state moves out of it while the run goes on.
  state = std::async(std::launch::async, [moved = std::move(saved)]() mutable {
    for (auto& [name, array] : moved.arrays)
      array = sim::detail::SavedArray::of(std::vector(array.bytes.begin(), array.bytes.end()));
    return std::move(moved);
  });
}

void Timeline::add(Mark mark) {
  constexpr std::size_t most_marks = 200;
  marks_.push_back(std::move(mark));
  while (marks_.size() > 2 && (marks_.size() > most_marks || bytes() > most_bytes_)) {
    const auto gap_without = [](auto place) { return place[1].step - place[-1].step; };
    auto spare = marks_.begin() + 1;
    for (auto place = spare; place + 1 != marks_.end(); ++place) {
      if (gap_without(place) < gap_without(spare)) spare = place;
    }
    marks_.erase(spare);
  }
}

void Timeline::drop_from(std::uint64_t step) {
  while (marks_.size() > 1 && marks_.back().step >= step) marks_.pop_back();
}

const Mark& Timeline::before(std::uint64_t step) const {
  return *(std::ranges::upper_bound(marks_.begin() + 1, marks_.end(), step, {}, &Mark::step) - 1);
}

double Timeline::bytes() const {
  double sum = 0;
  for (const Mark& mark : marks_) sum += mark.bytes;
  return sum;
}

}  // namespace starling::app
