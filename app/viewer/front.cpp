#include "app/viewer/front.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "app/viewer/session/output_name.hpp"

namespace starling::app {

Front::Front(Surface& surface, Feed& feed, Runner* runner, const sim::DeviceChoice& device)
    : surface_(surface),
      feed_(feed),
      runner_(runner),
      viewport_(surface),
      panel_(feed, runner, viewport_, device, surface.scale()) {}

void Front::run(const std::function<bool()>& must_stop) {
  // A frame that shows nothing new would only take time from the steps. But widgets take a few to settle.
  constexpr double idle_frame = 0.1;
  constexpr int settling_frames = 3;
  int frames_owed = settling_frames;
  Clock::time_point drawn_at;
  for (Clock::time_point last = Clock::now(); !surface_.is_closed() && !wants_to_quit_ && !must_stop();) {
    const bool is_idle = !feed_.is_playing() && !feed_.is_behind() && !is_busy() && frames_owed == 0;
    const Input input = surface_.wait_for_input(is_idle ? idle_frame : 0);
    const Clock::time_point start = Clock::now();
    const bool is_seen = surface_.is_seen();
    feed_.set_seen(is_seen);
    obey(input);
    if (input.is_eventful) frames_owed = settling_frames;
    const bool is_new = refresh_picture();
    if (is_seen && (is_new || frames_owed > 0 || seconds_since(drawn_at) > idle_frame)) {
      drawn_at = start;
      draw();
    }
    frames_owed = std::max(frames_owed - 1, 0);
    // Not every display makes `present` wait.
    std::this_thread::sleep_until(start + std::chrono::duration<double>(0.97 * shortest_frame));
    const double seconds = seconds_since(std::exchange(last, Clock::now()));
    seconds_seen_ += is_seen ? seconds : 0;
  }
  while (viewport_.is_painting() && !viewport_.finish_painting())
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (recorder_.is_recording()) panel_.say(recorder_.stop());
}

std::string Front::rates() const {
  const double seconds = std::max(seconds_seen_, 1e-3);
  return fmt::format("Each second had {:.0f} frames, {:.0f} new pictures and {:.3g} new states",
                     frames_ / seconds, pictures_ / seconds, states_ / seconds);
}

void Front::obey(Input input) {
  for (const char key : ImGui::GetIO().WantTextInput ? std::vector<char>{} : input.keys) {
    if (key >= '1' && key < '1' + Panel::tabs) panel_.choose_tab(key - '1');
    if (std::ranges::count(actions, Action{key}, &ActionWords::action) > 0 && panel_.offers(Action{key}))
      act(Action{key});
  }
  if (input.dropped_file && runner_ != nullptr) open_in(*runner_, *input.dropped_file);
  // A list that is open may hang over the picture.
  if (ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup)) input = {};
  panel_.intercept(input);
  viewport_.steer(input);
}

void Front::act(Action action) {
  using sim::detail::Followed;
  switch (action) {
    case Action::play:
      runner_->set_playing(!runner_->is_playing());
      break;
    case Action::step:
      runner_->step();
      break;
    case Action::reset:
      runner_->ask(&Session::reset);
      break;
    case Action::fit:
      viewport_.rig.fit();
      break;
    case Action::keep:
      runner_->ask(&Session::keep);
      break;
    case Action::rewind:
      runner_->ask(&Session::rewind);
      break;
    case Action::save:
      runner_->ask([name = feed_.status().scene->name, picture = viewport_.rig.settings_with_view()](
                       Session& session) { session.save(unused_output(name, ""), picture); });
      break;
    case Action::screenshot:
      wants_screenshot_ = true;
      break;
    case Action::record:
      wants_other_recording_ = !wants_other_recording_;
      break;
    case Action::follow: {
      const std::optional<render::ParticleFacts> picked = viewport_.trails().latest();
      viewport_.rig.follow(viewport_.rig.settings.follow != Followed{} ? Followed{}
                           : picked ? Followed{Followed::Kind::particle, picked->id}
                                    : Followed{Followed::Kind::centre_of_mass});
      break;
    }
    case Action::help:
      panel_.shows_help = !panel_.shows_help;
      break;
    case Action::quit:
      wants_to_quit_ = true;
      break;
  }
}

void Front::start_or_stop_recording() {
  const SessionStatus& status = feed_.status();
  const bool wants_other = std::exchange(wants_other_recording_, false) && runner_ != nullptr;
  if (wants_other)
    panel_.say(recorder_.is_recording() ? recorder_.stop()
                                        : recorder_.start(status.scene->name, panel_.film().size(viewport_)));
  if (std::exchange(is_recording_, recorder_.is_recording()) == recorder_.is_recording())
    return;  // a fault stops it too
  runner_->ask([interval = is_recording_ ? panel_.film().interval(status) : 0](Session& session) {
    session.film(interval);
  });
  viewport_.rig.is_on_path |= is_recording_;
}

bool Front::take_state() {
  constexpr double rest_of_frame = 0.003;
  if (!feed_.collect()) return false;
  const SessionStatus& status = feed_.status();
  viewport_.take(status, feed_.particles());
  if (std::exchange(film_frames_, status.film_frames) != status.film_frames && recorder_.is_recording())
    viewport_.order(recorder_.size(),
                    [this](std::span<const render::Pixel> picture) { return recorder_.add(picture); });
  if (const std::string title = "Starling: " + status.scene->name; title != title_)
    surface_.set_title(title_ = title);
  const bool is_new = std::exchange(revision_, status.revision) != status.revision;
  feed_.resume((viewport_.milliseconds() / 1000) + rest_of_frame);
  return is_new;
}

/// Returns whether there is something new to show.
bool Front::refresh_picture() {
  bool is_new = false;
  const auto put_up = [&] {
    if (!viewport_.finish_painting()) return;
    is_new = true;
    ++pictures_;
    for (const std::string& message : viewport_.take_messages()) panel_.say(message);
  };
  // A slow picture's successor begins at once, and not a frame later.
  if (viewport_.is_painting()) put_up();
  if (viewport_.is_painting()) return false;

  start_or_stop_recording();
  if (take_state() && surface_.is_seen()) ++states_;
  if (std::exchange(wants_screenshot_, false)) {
    const render::Size size = panel_.film().size(viewport_);
    viewport_.order(size, [size, name = feed_.status().scene->name](std::span<const render::Pixel> picture) {
      return Recorder::screenshot(name, picture, size);
    });
  }
  if (surface_.is_seen() || is_recording_) viewport_.paint();
  if (!is_new) put_up();
  return is_new;
}

bool Front::is_busy() const {
  return wants_screenshot_ || wants_other_recording_ ||
         (!feed_.is_playing() && surface_.is_seen() && !viewport_.is_current());
}

void Front::draw() {
  surface_.begin_frame();
  for (const Action action : panel_.show(is_recording_, is_busy())) act(action);
  surface_.present(viewport_.placement());
  ++frames_;
}

}  // namespace starling::app
