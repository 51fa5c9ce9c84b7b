#include "app/viewer/panel/panel.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/cli/log.hpp"
#include "app/viewer/display/layout.hpp"
#include "app/viewer/panel/overlays.hpp"
#include "app/viewer/panel/picture_tab.hpp"
#include "app/viewer/panel/widgets.hpp"
#include "sim/units/unit_names.hpp"

namespace starling::app {

Panel::Panel(const Feed& feed, Runner* runner, Viewport& viewport, sim::DeviceChoice device, float scale)
    : feed_(feed),
      runner_(runner),
      viewport_(viewport),
      device_(std::move(device)),
      scale_(scale),
      library_(device_.device) {}

void Panel::say(const std::string& message) {
  if (message.empty()) return;
  print_log("{}\n", message);
  message_ = message;
  said_after_ = feed_.status().messages;
}

bool Panel::offers(Action action) const {
  if (runner_ == nullptr)
    return action == Action::fit || action == Action::follow || action == Action::help ||
           action == Action::screenshot;
  if (action == Action::rewind) return feed_.status().has_kept_state;
  return action != Action::keep || !feed_.status().is_finished_run;
}

void Panel::intercept(Input& input) {
  if (runner_ == nullptr) return;
  throwing_.aim(input.swipe, *runner_, viewport_);
  if (!throwing_.is_armed()) return;
  input.orbit = {};
  input.click.reset();
}

std::vector<Action> Panel::show(bool is_recording, bool is_busy) {
  const float width = scale_ * layout::panel_width;
  controls_.units = feed_.status().scene->units;
  std::vector<Action> pressed;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({width, ImGui::GetIO().DisplaySize.y});
  if (ImGui::Begin("Starling", nullptr,
                   ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                       ImGuiWindowFlags_NoScrollWithMouse)) {
    pressed = show_buttons(is_recording);
    show_state();
    show_tabs();
    show_message();
  }
  ImGui::End();
  show_overlays(is_recording);
  if (is_busy || feed_.is_behind() || !pressed.empty()) {
    ImGui::GetForegroundDrawList()->AddRectFilled({0, 0}, {width, scale_ * layout::busy_light_height},
                                                  widgets::amber);
  }
  return pressed;
}

void Panel::show_overlays(bool is_recording) const {
  const Overlays overlays(viewport_, feed_.status().scene->units, scale_ * layout::panel_width);
  if (tab_ == Tab::physics) overlays.show_orbits(physics_.orbits(feed_.status()));
  if (tab_ == Tab::film || is_recording) overlays.show_edges(film_.size(viewport_));
  overlays.show_haloes();
  overlays.show_picked();
  if (throwing_.present_aim()) overlays.show_aim(*throwing_.present_aim());
  overlays.show_if_empty();
  if (shows_help) overlays.show_help();
}

std::vector<Action> Panel::show_buttons(bool is_recording) {
  constexpr int buttons_in_row = 4;
  std::vector<Action> pressed;
  int place = 0;
  for (const ActionWords& words : actions) {
    const char* label = words.label;
    if (words.action == Action::play && feed_.is_playing()) label = "Pause";
    if (words.action == Action::record && is_recording) label = "Stop";
    if (words.action == Action::follow && viewport_.rig.settings.follow != sim::detail::Followed{})
      label = "Let go";
    const float height = place < buttons_in_row ? scale_ * layout::button_height : 0;
    if (place++ % buttons_in_row != 0) ImGui::SameLine();
    ImGui::BeginDisabled(!offers(words.action));
    if (ImGui::Button(fmt::format("{}###{}", label, words.key).c_str(),
                      {scale_ * layout::button_width, height}))
      pressed.push_back(words.action);
    ImGui::EndDisabled();
    widgets::tooltip(fmt::format("{} ({})", words.help, words.key));
  }
  return pressed;
}

void Panel::show_state() {
  const SessionStatus& status = feed_.status();
  const widgets::Rows rows("state", 0.28F);
  if (!rows) return;
  widgets::fact("particles", fmt::format("{}", status.census.size()));
  widgets::fact(status.redshift ? "redshift" : "time",
                status.redshift ? fmt::format("{:.4g}", *status.redshift) : status.in_words(status.time, 5));
  if (status.scene->units.is_made_up())
    widgets::tooltip("This scene has no physical units. L, M and T are its own length, mass and time.");
  if (status.is_finished_run) {
    widgets::label("finished run", widgets::Beside::frame);
    if (ImGui::Button("Run on from here")) {
      runner_->ask(&Session::run_on);
      runner_->set_playing(true);
    }
    widgets::tooltip("Goes on live from the snapshot before this moment.");
  } else {
    widgets::fact("step", fmt::format("{}{}", status.report.step,
                                      status.report.time_step > 0
                                          ? ", of " + status.in_words(status.report.time_step, 3)
                                          : ""));
    widgets::fact("energy drift", fmt::format("{:+.1e}", status.history.energy_drift(status.report)));
    widgets::tooltip("The relative change in total energy since the start or the last change.");
  }
  if (runner_ == nullptr) {
    widgets::fact("batch job", "It can be watched, not changed.");
    return;
  }
  widgets::label("pace", widgets::Beside::frame);
  ImGui::SetNextItemWidth(-1);
  ImGui::SliderFloat("##speed", &runner_->speed, 0.05F, 20, "%.2f times",
                     ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
  widgets::tooltip("Changes how many steps a frame takes, and never their length.");
  show_timeline();
}

void Panel::show_timeline() {
  const SessionStatus& status = feed_.status();
  const TimeSpan& span = status.span;
  const double first = 0;
  if (!is_scrubbing_ && (feed_.is_playing() || !feed_.is_behind())) scrubbed_ = span.now;
  widgets::label("time line", widgets::Beside::frame);
  ImGui::SetNextItemWidth(-1);
  const std::string words = status.is_finished_run ? fmt::format("snapshot %.1f of {:.0f}", span.last)
                                                   : fmt::format("step %.0f of {:.0f}", span.last);
  if (ImGui::SliderScalar("##timeline", ImGuiDataType_Double, &scrubbed_, &first, &span.last, words.c_str(),
                          ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat))
    runner_->scrub_to(scrubbed_);
  is_scrubbing_ = ImGui::IsItemActive();
  widgets::tooltip(
      status.is_finished_run
          ? "Between snapshots, the particles are interpolated."
          : "Drag to go back. Playing repeats what came next, and a change starts a new branch.");

  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  const float inset = ImGui::GetStyle().GrabMinSize / 2 + 2;
  for (const double mark : span.last > 0 ? span.marks : std::vector<double>{}) {
    const float x =
        std::round(std::lerp(low.x + inset, high.x - inset, static_cast<float>(mark / span.last)));
    ImGui::GetWindowDrawList()->AddRectFilled({x, high.y - (2 * scale_)}, {x + scale_, high.y},
                                              ImGui::GetColorU32(ImGuiCol_TextDisabled));
  }
}

void Panel::show_tabs() {
  constexpr std::array<const char*, tabs> names{"Physics", "Picture", "Plots", "Scenes", "Throw", "Film"};
  ImGui::SetCursorPosY((scale_ * layout::tab_top) - ImGui::GetFrameHeightWithSpacing());
  if (!ImGui::BeginTabBar("tabs")) return;
  const std::optional<Tab> chosen = std::exchange(chosen_tab_, std::nullopt);
  for (int number = 0; number < tabs; ++number) {
    const auto tab = static_cast<Tab>(number);
    const bool steers = tab == Tab::physics || tab == Tab::scenes || tab == Tab::throwing;
    if ((steers && runner_ == nullptr) ||
        !ImGui::BeginTabItem(names[number], nullptr, tab == chosen ? ImGuiTabItemFlags_SetSelected : 0))
      continue;
    tab_ = tab;
    if (ImGui::BeginChild("contents", {0, -3.5F * ImGui::GetFontSize()})) show_tab();
    ImGui::EndChild();
    ImGui::EndTabItem();
  }
  ImGui::EndTabBar();
  viewport_.wants_sample = tab_ == Tab::instruments;
  if (tab_ != Tab::throwing) throwing_.disarm();
}

void Panel::show_tab() {
  const SessionStatus& status = feed_.status();
  switch (tab_) {
    case Tab::physics:
      physics_.show(*runner_, viewport_);
      break;
    case Tab::picture:
      show_picture_tab(status, viewport_, controls_);
      break;
    case Tab::instruments:
      instruments_.show(status, runner_, viewport_, device_);
      break;
    case Tab::scenes:
      library_.show(*runner_);
      break;
    case Tab::throwing:
      throwing_.show(status, viewport_, controls_);
      break;
    case Tab::film:
      film_.show(status, viewport_, controls_, runner_ != nullptr);
      break;
  }
}

void Panel::show_message() {
  const SessionStatus& status = feed_.status();
  const bool is_own = status.messages == said_after_ && !message_.empty();
  const std::string& message = is_own ? message_ : status.message;
  if (status.is_fault && !is_own) {
    widgets::warning(message);
  } else {
    ImGui::TextWrapped("%s", message.c_str());
  }
  if (!message.empty()) widgets::tooltip(message);  // a long one is cut off
}

}  // namespace starling::app
