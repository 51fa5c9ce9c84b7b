#include "app/viewer/session/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "app/viewer/session/saved_run.hpp"
#include "sim/io/run_folder.hpp"
#include "sim/scene/loading.hpp"

namespace starling::app {
namespace {

/// Of work that the user waits to see, before it is shown and new wishes are heard.
constexpr double longest_spell = 0.05;

/// The solver's unit of time is about that in which the system is crossed.
double guess_step(const sim::detail::ParticleView& particles) { return particles.units.time() / 100; }

sim::LoadOptions for_showing_on(sim::Device device) {
  sim::LoadOptions options = sim::LoadOptions::fitting(device);
  options.only_to_show = true;
  return options;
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

/// For what changes a live run.
template <class Action>
void Session::attempt(const Action& action) {
  if (!harmlessly(action)) {
    sought_step_.reset();
    live_->recover();
  } else if (status_.is_fault) {
    say("");
  }
  show_live();
}

template <class Move>
void Session::move_reel(const Move& move) {
  harmlessly([&] {
    const render::Reel::Moment moment = move(*reel_);
    shown_ = moment.particles;
    shown_copy_ = moment.copy;
    status_.usual_step = guess_step(shown_);
    if (moment.counts != status_.census.counts) ++status_.casts;
    status_.census.counts = moment.counts;
    status_.time = status_.report.time = moment.time;
    status_.redshift = moment.redshift;
    status_.span = {moment.place, reel_->last_place(), {}};
    status_.has_ended = moment.place == reel_->last_place();
    ++status_.revision;
  });
}

Session::Session(sim::Scene scene, sim::Device device, double history_bytes)
    : device_(device), history_bytes_(history_bytes) {
  begin(std::move(scene));
}

void Session::begin(sim::Scene scene) {
  const bool is_snapshot =
      !scene.sources.empty() && std::ranges::count_if(scene.sources, sim::names_a_snapshot) == 1 &&
      std::ranges::all_of(scene.sources,
                          [](const auto& path) { return sim::SnapshotName::of(path).has_value(); }) &&
      scene.changes.empty();
  const std::filesystem::path file = is_snapshot ? std::filesystem::absolute(scene.sources.front()) : "";
  const std::vector<std::filesystem::path> snapshots = sim::snapshots_in(file.parent_path());
  if (snapshots.size() < 2) {
    begin_live(std::move(scene));
    return;
  }
  std::vector<sim::detail::Assignment> keys = scene.keys;
  std::erase_if(keys, [](const auto& key) { return sim::detail::parameter_of(key).key == "input.file"; });
  auto reel = std::make_unique<render::Reel>(snapshots, keys, device_, render::Reel::Moments::any);
  const auto place = static_cast<double>(std::ranges::find(snapshots, file) - snapshots.begin());
  reel->move_to(place);
  reel_ = std::move(reel);
  live_.reset();
  scene.name = file.lexically_normal().parent_path().filename().string();
  take_scene(std::move(scene));
  move_reel([&](render::Reel& opened) { return opened.move_to(place); });
}

void Session::begin_live(sim::Scene scene) {
  live_ = std::make_unique<LiveRun>(scene, device_, history_bytes_);
  reel_.reset();
  shown_copy_.reset();
  take_scene(std::move(scene));
  show_live();
}

void Session::take_scene(sim::Scene scene) {
  status_.census = Census::of(scene.particles);
  status_.first_bodies = status_.census.components;
  status_.settings = scene.settings;
  status_.redshift = scene.redshift();
  status_.is_finished_run = reel_ != nullptr;
  status_.report = {};
  status_.has_kept_state = false;
  status_.has_ended = status_.is_seeking = false;
  scene.particles = {.time = scene.particles.time};
  status_.scene = std::make_shared<const sim::Scene>(std::move(scene));
  status_.casts = ++status_.editions << 32U;
  sought_step_.reset();
  step_seconds_ = 0;
  if (filming_) filming_->earlier.reset();
}

void Session::show_live() {
  const std::uint64_t casts = status_.casts;
  live_->tell(status_);
  if (status_.settings.cosmology.expands()) status_.redshift = 1 / status_.time - 1;
  if (filming_ && casts != status_.casts) filming_->earlier.reset();
  status_.is_seeking = sought_step_.has_value();
  shown_ = live_->simulation().view();
  status_.usual_step = status_.report.time_step > 0 ? status_.report.time_step : guess_step(shown_);
  ++status_.revision;
}

void Session::advance(std::uint64_t steps) {
  if (!status_.scene->why_it_cannot_run.empty()) throw std::runtime_error(status_.scene->why_it_cannot_run);
  const Clock::time_point begun = Clock::now();
  live_->advance(steps);
  step_seconds_ = seconds_since(begun) / static_cast<double>(steps);
}

void Session::step() {
  sought_step_.reset();
  if (filming_) {
    play_film_frame();
  } else if (reel_) {
    scrub_to(std::floor(status_.span.now) + 1);
  } else {
    attempt([&] { advance(1); });
  }
}

void Session::play_frame(double drawing_seconds, double speed) {
  const double waited = seconds_since(std::exchange(played_at_, Clock::now()));
  if (filming_) {
    play_film_frame();
  } else if (reel_) {
    constexpr double whole_run = 20;  // seconds
    // After a pause, or a wait for the disk, nothing is skipped.
    const double seconds = waited < 0.25 ? waited : shortest_frame;
    scrub_to(status_.has_ended ? 0 : status_.span.now + (speed * seconds / whole_run * status_.span.last));
  } else {
    const sim::Scene& scene = *status_.scene;
    std::optional<double> scene_steps;
    if (const double time_step = status_.report.time_step; scene.end_time && time_step > 0)
      scene_steps = (*scene.end_time - scene.particles.time) / time_step;
    std::uint64_t steps = steps_per_frame({step_seconds_, drawing_seconds}, scene_steps, speed);
    // It pauses at the first step past today.
    if (status_.settings.cosmology.expands() && status_.time < 1 &&
        status_.time + 2 * static_cast<double>(steps) * status_.report.time_step > 1)
      steps = 1;
    attempt([&] { advance(steps); });
  }
}

void Session::film(double interval) {
  filming_.reset();
  status_.is_filming = interval > 0;
  if (live_) show_live();
  if (!status_.is_filming) return;
  filming_ = {interval, status_.time, render::make_particle_copy(device_),
              render::make_particle_copy(device_)};
  ++status_.film_frames;
}

void Session::play_film_frame() {
  Filming& film = *filming_;
  if (reel_) {
    if (status_.has_ended) return;
    move_reel([&](render::Reel& reel) {
      return reel.move_on_to_time(status_.time + (reel.goes_backwards() ? -film.interval : film.interval));
    });
    ++status_.film_frames;
    return;
  }
  if (!film.earlier) film.time = status_.report.time;  // after a jump
  const double wanted = film.time + film.interval;
  const auto now = [&] { return live_->simulation().report().time; };
  attempt([&] {
    for (const Clock::time_point begun = Clock::now();
         now() < wanted && seconds_since(begun) < longest_spell;) {
      film.earlier = film.earlier_copy->hold(live_->simulation().view());
      film.earlier_time = now();
      advance(1);
    }
  });
  if (now() < wanted) return;
  harmlessly([&] {
    if (film.earlier) {
      film.between->pair({*film.earlier, shown_, now() - film.earlier_time});
      shown_ = film.between->hold_between((wanted - film.earlier_time) / (now() - film.earlier_time));
      status_.time = film.time = wanted;
    }
    ++status_.film_frames;
  });
}

void Session::reset() {
  if (reel_) {
    scrub_to(0);
    return;
  }
  const sim::Settings wanted = status_.settings;
  sought_step_.reset();
  attempt([&] {
    live_->start_again();
    // A recorded run brings its own changes again.
    const sim::Change change = sim::change_between(simulation().settings(), wanted);
    if (status_.scene->changes.empty() && !change.keys.empty()) live_->apply(change);
  });
}

void Session::scrub_to(double place) {
  if (reel_) {
    move_reel([&](render::Reel& reel) { return reel.move_to(place); });
    return;
  }
  sought_step_ = static_cast<std::uint64_t>(std::clamp(std::round(place), 0.0, status_.span.last));
  seek();
}

void Session::seek() {
  if (!sought_step_) return;
  attempt([&] {
    const std::uint64_t wanted = sought_step_.value_or(0);
    live_->approach(wanted);
    const auto in_a_spell =
        static_cast<std::uint64_t>(step_seconds_ > 0 ? longest_spell / step_seconds_ : 0) + 1;
    if (live_->step() < wanted) advance(std::min(wanted - live_->step(), in_a_spell));
    if (live_->step() == wanted) sought_step_.reset();
  });
  if (filming_) filming_->earlier.reset();
}

void Session::keep() {
  if (!live_) return;
  harmlessly([&] {
    live_->keep();
    status_.has_kept_state = true;
    say(fmt::format("Kept step {}", status_.report.step));
  });
}

void Session::rewind() {
  sought_step_.reset();
  if (live_) attempt([&] { live_->rewind(); });
}

void Session::run_on() {
  if (reel_) harmlessly([&] { begin_live(reel_->scene_at(static_cast<std::size_t>(status_.span.now))); });
}

void Session::configure(const sim::Settings& settings) {
  const sim::Change change = sim::change_between(status_.settings, settings);
  if (change.keys.empty()) return;
  run_on();
  sought_step_.reset();
  status_.force_error.reset();
  if (live_) attempt([&] { live_->apply(change); });
}

void Session::add(const Newcomer& newcomer) {
  run_on();
  if (!live_) return;
  sought_step_.reset();
  status_.force_error.reset();
  attempt([&] {
    for (const sim::Change& change : changes_for(newcomer, status_, live_->journal().size()))
      live_->apply(change);
  });
}

void Session::edit(std::vector<sim::detail::Assignment> keys) {
  harmlessly([&] {
    const sim::Scene& old = *status_.scene;
    for (const sim::Change& change :
         live_&& old.changes.empty() ? live_->journal() : std::vector<sim::Change>{}) {
      if (change.add.empty()) std::ranges::copy(change.keys, std::back_inserter(keys));
    }
    for (sim::detail::Assignment& key : keys) {
      if (reel_ && sim::detail::parameter_of(key).key == "input.file")
        key.value = reel_->snapshots()[static_cast<std::size_t>(status_.span.now)].string();
    }
    sim::Scene scene;
    scene.name = old.name;
    scene.keys = std::move(keys);
    scene.changes = old.changes;
    begin_live(sim::detail::load_scene_from_keys(std::move(scene), for_showing_on(device_)));
    status_.force_error.reset();
    say("");
  });
}

void Session::open(const std::string& input, const std::vector<std::string>& overrides) {
  harmlessly([&] {
    const std::vector<std::filesystem::path> snapshots = sim::snapshots_named_by(input);
    begin(sim::load_scene(snapshots.empty() ? input : snapshots.front().string(), overrides,
                          for_showing_on(device_)));
    ++status_.scenes;
    status_.force_error.reset();
    say(status_.scene->notes.empty() ? "" : status_.scene->notes.front());
  });
}

void Session::measure_force_error() {
  if (live_) harmlessly([&] { status_.force_error = live_->simulation().measure_force_error(); });
}

void Session::save(const std::filesystem::path& folder, const sim::PictureSettings& picture) {
  harmlessly([&] {
    const std::filesystem::path file =
        live_ ? save_run(folder, *status_.scene, picture, simulation(), live_->journal())
              : save_scene(folder, reel_->scene_at(0), picture);
    say("Saved " + file.string());
  });
}

void Session::say(const std::string& message, bool is_fault) {
  status_.message = message;
  status_.is_fault = is_fault;
  ++status_.messages;
}

}  // namespace starling::app
