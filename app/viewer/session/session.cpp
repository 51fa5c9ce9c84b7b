#include "app/viewer/session/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "sim/io/run_folder.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/scene/keys/parameters.hpp"
#include "sim/scene/labels.hpp"

namespace starling::app {
namespace {

sim::detail::Assignment number_key(const std::string& key, const std::vector<double>& numbers) {
  return sim::detail::stored_assignment(key, numbers, "the viewer");
}

}  // namespace

/// For what leaves the simulation alone if it fails.
template <class Action>
bool Session::harmlessly(const Action& action) {
  try {
    action();
    return true;
  } catch (const std::exception& fault) {
    say(fault.what(), true);
    return false;
  }
}

template <class Action>
void Session::attempt(const Action& action) {
  if (!harmlessly(action)) {
    recover();
  } else if (status_.is_fault) {
    say("");
  }
  take_stock();
}

Session::Session(sim::Scene scene, sim::Device device) : device_(device) { begin(std::move(scene)); }

void Session::begin(sim::Scene scene) {
  playback_ = std::make_unique<sim::Playback>(scene.particles, scene.settings, scene.changes, device_);
  safe_ = start_ = {std::make_shared<sim::Particles>(std::exchange(scene.particles, {})),
                    scene.settings,
                    {},
                    scene.changes};
  scene_ = std::move(scene);
  kept_.reset();
  before_playback_.clear();
  step_seconds_ = 0;
  status_.name = scene_.name;
  status_.units = scene_.units;
  status_.redshift = scene_.redshift();
  status_.can_run = scene_.why_it_cannot_run.empty();
  status_.picture = scene_.picture;
  status_.snapshots.clear();
  if (scene_.sources.size() == 1 && sim::names_a_snapshot(scene_.sources.front())) {
    const std::filesystem::path file = std::filesystem::absolute(scene_.sources.front());
    status_.snapshots = sim::snapshots_in(file.parent_path());
    status_.snapshot =
        static_cast<std::size_t>(std::ranges::find(status_.snapshots, file) - status_.snapshots.begin());
  }
  note_new_particles(*start_.particles);
  take_stock();
}

void Session::advance(std::uint64_t steps) {
  if (!scene_.why_it_cannot_run.empty()) throw std::runtime_error(scene_.why_it_cannot_run);
  playback_->advance({.steps = steps}, [&](const sim::StepReport& report) {
    status_.report = report;
    status_.history.add(report);
    return true;
  });
  if (Clock::now() < next_safe_) return;
  // Seldom enough that the copy costs a fiftieth of the time.
  const Clock::time_point begun = Clock::now();
  safe_ = mark();
  status_.bytes_in_use = sim::bytes_in_use(device_);
  next_safe_ = Clock::now() + std::max<Clock::duration>(50 * (Clock::now() - begun), std::chrono::seconds(3));
}

void Session::step() {
  attempt([&] { advance(1); });
}

void Session::play_frame(double drawing_seconds, double speed) {
  std::optional<double> scene_steps;
  if (const double time_step = status_.report.time_step; scene_.end_time && time_step > 0) {
    scene_steps = (*scene_.end_time - start_.particles->time) / time_step;
  }
  const std::uint64_t steps = steps_per_frame({step_seconds_, drawing_seconds}, scene_steps, speed);
  const Clock::time_point begun = Clock::now();
  attempt([&] { advance(steps); });
  step_seconds_ = seconds_since(begun) / static_cast<double>(steps);
}

void Session::reset() {
  const sim::Settings wanted = status_.settings;
  attempt([&] {
    return_to(start_);
    // A recorded run brings its own changes again.
    const sim::Change change = sim::change_between(simulation().settings(), wanted);
    if (scene_.changes.empty() && !change.keys.empty()) playback_->apply(change);
  });
}

void Session::configure(const sim::Settings& settings) {
  const sim::Change change = sim::change_between(status_.settings, settings);
  if (!change.keys.empty()) attempt([&] { playback_->apply(change); });
}

void Session::add(const Newcomer& newcomer) {
  constexpr double share = 0.1;
  const auto count = static_cast<double>(start_.particles->size());
  const sim::Vector3d way = newcomer.aim - newcomer.position;
  const sim::StepReport& now = status_.report;
  const double speed = mass_ > 0 ? std::sqrt(std::max(status_.settings.gravity.constant * mass_ / length(way),
                                                      2 * (now.kinetic + now.thermal) / mass_))
                                 : 0;
  const sim::Vector3d velocity = speed / length(way) * way;
  sim::Change change{
      .keys = {number_key("generate.count", {std::max(100.0, std::round(2 * share * count))}),
               number_key("generate.seed", {static_cast<double>(journal().size())}),
               number_key("generate.mass", {mass_ > 0 ? share * mass_ : 1}),
               number_key("generate.radius", {newcomer.radius}),
               number_key("place.position", {newcomer.position.x, newcomer.position.y, newcomer.position.z}),
               number_key("place.velocity", {velocity.x, velocity.y, velocity.z})},
      .add = newcomer.is_gas ? "evrard" : "king"};
  if (!newcomer.is_gas) change.keys.push_back({"generate.type", "star", "the viewer"});
  // A cloud that collapses needs far shorter steps than what it falls into.
  sim::Settings wanted = status_.settings;
  if (newcomer.is_gas && !wanted.time.may_use_levels()) wanted.time.levels = sim::automatic_levels;
  const sim::Change levels = sim::change_between(status_.settings, wanted);
  attempt([&] {
    playback_->apply(change);
    if (!levels.keys.empty()) playback_->apply(levels);
  });
}

void Session::keep() {
  harmlessly([&] {
    kept_ = mark();
    status_.kept_time = status_.report.time;
    say(fmt::format("Kept step {}", status_.report.step));
  });
}

void Session::rewind() {
  if (kept_) attempt([&] { return_to(*kept_); });
}

void Session::open(const std::string& input, const std::vector<std::string>& overrides) {
  harmlessly([&] {
    const std::vector<std::filesystem::path> snapshots = sim::snapshots_named_by(input);
    begin(sim::load_scene(snapshots.empty() ? input : snapshots.front().string(), overrides,
                          {.only_to_show = true}));
    ++status_.scenes;
    say(scene_.notes.empty() ? "" : scene_.notes.front());
  });
}

void Session::scrub_to(std::size_t snapshot) {
  if (snapshot < status_.snapshots.size())
    harmlessly(
        [&] { begin(sim::load_scene(status_.snapshots[snapshot].string(), {}, {.only_to_show = true})); });
}

void Session::measure_force_error() {
  harmlessly([&] { status_.force_error = playback_->simulation().measure_force_error(); });
}

void Session::save(const std::filesystem::path& folder, const sim::PictureSettings& picture) {
  harmlessly([&] {
    std::vector<sim::detail::Assignment> keys = scene_.keys;
    // A snapshot time would shorten a step, which the viewer did not.
    keys.push_back(number_key("output.interval", {0}));
    keys.push_back(number_key("time.steps", {static_cast<double>(status_.report.step)}));
    sim::SceneConfig own;
    sim::SceneConfig chosen;
    own.picture = scene_.picture;
    chosen.picture = picture;
    for (const sim::Parameter& parameter : sim::parameters()) {
      if (parameter.numbers(chosen) != parameter.numbers(own))
        keys.push_back(number_key(std::string(parameter.key), parameter.numbers(chosen)));
    }

    std::filesystem::create_directories(folder);
    sim::Scene now = scene_;
    now.settings = status_.settings;
    now.picture = picture;
    sim::write_snapshot(folder / "final.hdf5", simulation().snapshot(),
                        sim::snapshot_labels(now, status_.report.step));
    const std::filesystem::path file = folder / "scene.toml";
    sim::write_whole_stream(file, [&](std::ostream& text) { text << sim::scene_text(keys, journal()); });
    say("Saved " + file.string());
  });
}

std::vector<sim::Change> Session::journal() const {
  std::vector<sim::Change> all = before_playback_;
  all.insert(all.end(), playback_->applied().begin(), playback_->applied().end());
  return all;
}

Session::Mark Session::mark() const {
  Mark here{std::make_shared<sim::Particles>(simulation().snapshot()), simulation().settings(), journal(),
            playback_->pending()};
  here.past.push_back({.step = here.particles->step, .restart = true});
  return here;
}

void Session::return_to(const Mark& mark) {
  safe_ = mark;
  before_playback_ = mark.past;
  playback_.reset();  // so that two never share the memory
  playback_ = std::make_unique<sim::Playback>(*mark.particles, mark.settings, mark.future, device_);
  note_new_particles(*mark.particles);
}

/// Plays again from the safe mark, with the changes since then that worked, up to the last good step.
void Session::recover() {
  const std::uint64_t good_step = status_.report.step;
  Mark again = safe_;
  again.future.clear();
  if (playback_) {
    const std::vector<sim::Change> all = journal();
    // A mark's last change is its own restart, which is in the journal only if the playback began there.
    const std::size_t known = safe_.past.size() - (safe_.past.size() > before_playback_.size() ? 1 : 0);
    again.future.assign(all.begin() + static_cast<std::ptrdiff_t>(known), all.end());
  }
  try {
    return_to(again);
    playback_->advance({.steps = good_step - std::min(good_step, again.particles->step)});
  } catch (const std::runtime_error&) {
    again.future.clear();
    return_to(again);
  }
}

void Session::note_new_particles(const sim::Particles& particles) {
  status_.counts = sim::count_by_type(particles);
  mass_ = std::accumulate(particles.mass.begin(), particles.mass.end(), 0.0);
  changes_seen_ = 0;
  status_.history.begin(simulation().report(), mass_, !simulation().settings().box.is_open());
  next_safe_ = Clock::now() + std::chrono::seconds(3);
  status_.bytes_in_use = sim::bytes_in_use(device_);
  ++status_.casts;
}

void Session::take_stock() {
  const std::vector<sim::Change>& applied = playback_->applied();
  if (applied.size() > changes_seen_) {
    if (std::any_of(applied.begin() + static_cast<std::ptrdiff_t>(changes_seen_), applied.end(),
                    [](const sim::Change& change) { return !change.add.empty(); })) {
      note_new_particles(simulation().snapshot());
    }
    changes_seen_ = applied.size();
    status_.history.begin(simulation().report(), mass_, !simulation().settings().box.is_open());
    status_.force_error.reset();
  }
  status_.settings = simulation().settings();
  status_.report = simulation().report();
  if (!kept_) status_.kept_time.reset();
  ++status_.revision;
}

void Session::say(const std::string& message, bool is_fault) {
  status_.message = message;
  status_.is_fault = is_fault;
  ++status_.messages;
}

}  // namespace starling::app
