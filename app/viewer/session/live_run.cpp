#include "app/viewer/session/live_run.hpp"

#include <algorithm>
#include <stdexcept>

namespace starling::app {

Census Census::of(const sim::Particles& particles) {
  Census census{sim::count_by_type(particles), {}};
  const auto tags = particles.extra.find("component");
  const bool has_tags = tags != particles.extra.end() && tags->second.size() == particles.size();
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const auto component = has_tags ? static_cast<std::size_t>(tags->second[i]) : 0;
    if (component >= census.components.size()) census.components.resize(component + 1);
    sim::Body& body = census.components[component];
    body.mass += particles.mass[i];
    body.centre =
        body.centre + particles.mass[i] * sim::PhasePoint{particles.position[i], particles.velocity[i]};
  }
  for (sim::Body& body : census.components) body.centre = (body.mass > 0 ? 1 / body.mass : 0) * body.centre;
  return census;
}

LiveRun::LiveRun(const sim::Scene& scene, sim::Device device, double history_bytes)
    : device_(device),
      scenes_changes_(scene.changes),
      timeline_(history_bytes),
      playback_(std::make_unique<sim::Playback>(scene.particles, scene.settings, scene.changes, device)),
      census_(Census::of(scene.particles)) {
  if (scene.settings.time.is_backwards)
    throw std::runtime_error(
        "the viewer runs forwards; use `starling run` with time.backwards, and view its folder");
  history_.begin(simulation().report(), census_.mass(), !scene.settings.box.is_open());
  note_changes();
  leave_mark();
}

void LiveRun::advance(std::uint64_t steps) {
  playback_->advance({.steps = steps}, [&](const sim::StepReport& report) {
    good_step_ = report.step;
    history_.add(report);
    return true;
  });
  note_changes();
  furthest_step_ = std::max(furthest_step_, good_step_);
  if (Clock::now() >= next_mark_ && good_step_ > timeline_.marks().back().step) leave_mark();
}

void LiveRun::apply(const sim::Change& change) {
  playback_->drop_changes_until(furthest_step_);
  branch_at(good_step_);
  playback_->apply(change);
  note_changes();
}

void LiveRun::approach(std::uint64_t step) {
  const Mark& nearest = timeline_.before(step);
  if (good_step_ > step || good_step_ < nearest.step) return_to(nearest, script());
}

void LiveRun::start_again() {
  branch_at(0);
  timeline_.drop_from(0);
  return_to(timeline_.marks().front(), scenes_changes_);
}

void LiveRun::keep() { kept_ = {mark(), script()}; }

void LiveRun::rewind() {
  if (!kept_) return;
  if (const std::optional<std::uint64_t> fork = std::exchange(kept_->fork, std::nullopt)) {
    timeline_.drop_from(std::min(*fork, kept_->mark.step));
    timeline_.add(kept_->mark);
    furthest_step_ = kept_->mark.step;
  }
  return_to(kept_->mark, kept_->script);
}

void LiveRun::recover() {
  const std::uint64_t wanted = good_step_;
  branch_at(wanted);
  const Mark& nearest = timeline_.marks().back();
  try {
    return_to(nearest, playback_ ? journal() : nearest.past);
    playback_->advance({.steps = wanted - nearest.step});
  } catch (const std::runtime_error&) {
    return_to(nearest, nearest.past);
  }
  note_changes();
  branch_at(good_step_ = simulation().report().step);
}

std::vector<sim::Change> LiveRun::journal() const {
  std::vector<sim::Change> all = before_playback_;
  std::ranges::copy(playback_->applied(), std::back_inserter(all));
  return all;
}

std::vector<sim::Change> LiveRun::script() const {
  std::vector<sim::Change> all = journal();
  std::ranges::copy(playback_->pending(), std::back_inserter(all));
  return all;
}

Mark LiveRun::mark() const { return {playback_->simulation(), journal(), census_, history_}; }

void LiveRun::leave_mark() {
  const Clock::time_point begun = Clock::now();
  timeline_.add(mark());
  bytes_in_use_ = sim::bytes_in_use(device_);
  // Seldom enough that the copies cost a fiftieth of the time. The first also pins its memory.
  const Clock::duration pause = 50 * (Clock::now() - begun) / (timeline_.marks().size() > 1 ? 1 : 5);
  next_mark_ = Clock::now() + std::max<Clock::duration>(pause, std::chrono::milliseconds(200));
}

/// The script must begin with the mark's past.
void LiveRun::return_to(const Mark& mark, const std::vector<sim::Change>& script) {
  const auto next = script.begin() + std::ssize(mark.past);
  const auto later = std::ranges::upper_bound(next, script.end(), mark.step, {}, &sim::Change::step);
  playback_.reset();  // so that two never share the memory
  playback_ = std::make_unique<sim::Playback>(mark.state.get(), mark.settings, std::span(later, script.end()),
                                              device_);
  before_playback_ = mark.past;
  changes_seen_ = 0;
  census_ = mark.census;
  history_ = mark.history;
  good_step_ = mark.step;
  ++casts_;
  for (const sim::Change& made_at_the_mark : std::span(next, later)) playback_->apply(made_at_the_mark);
  note_changes();
}

void LiveRun::branch_at(std::uint64_t step) {
  timeline_.drop_from(step + 1);
  furthest_step_ = step;
  if (kept_) kept_->fork = std::min(kept_->fork.value_or(step), step);
}

void LiveRun::note_changes() {
  const auto fresh = std::span(playback_->applied()).subspan(changes_seen_);
  if (fresh.empty()) return;
  if (std::ranges::any_of(fresh,
                          [](const sim::Change& change) { return change.restart || !change.add.empty(); })) {
    census_ = Census::of(simulation().snapshot());
    ++casts_;
  }
  changes_seen_ += fresh.size();
  history_.begin(simulation().report(), census_.mass(), !simulation().settings().box.is_open());
}

void LiveRun::tell(SessionStatus& status) const {
  const sim::Simulation& now = playback_->simulation();
  status.census = census_;
  status.settings = now.settings();
  status.report = now.report();
  status.time = now.report().time;
  status.history = history_;
  status.span = {static_cast<double>(good_step_), static_cast<double>(furthest_step_), {}};
  for (const Mark& kept : timeline_.marks()) status.span.marks.push_back(static_cast<double>(kept.step));
  status.has_kept_state = kept_.has_value();
  status.bytes_in_use = bytes_in_use_;
  status.bytes_of_marks = timeline_.bytes();
  status.casts = (status.editions << 32U) + casts_;
}

}  // namespace starling::app
