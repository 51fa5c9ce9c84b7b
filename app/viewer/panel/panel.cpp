#include "app/viewer/panel/panel.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <numeric>
#include <utility>

#include "app/viewer/display/layout.hpp"
#include "app/viewer/panel/instruments.hpp"
#include "app/viewer/panel/widgets.hpp"

namespace starling::app {
namespace {

constexpr int buttons_in_row = 4;

bool has_gas(const SessionStatus& status) { return status.counts[index_of(sim::ParticleType::gas)] > 0; }

bool matters(std::string_view key, const SessionStatus& status) {
  if (key.starts_with("gas.")) return has_gas(status);
  return key == "gravity.method" || !key.starts_with("gravity.") || status.settings.gravity.is_mutual();
}

}  // namespace

Panel::Panel(Runner& runner, Viewport& viewport, sim::DeviceChoice device, float scale)
    : runner_(runner),
      viewport_(viewport),
      device_(std::move(device)),
      scale_(scale),
      library_(device_.device) {}

void Panel::say(const std::string& message) {
  if (message.empty()) return;
  fmt::print(stderr, "{}\n", message);
  message_ = message;
  said_after_ = runner_.status().messages;
}

std::vector<Action> Panel::show(bool is_recording, bool is_busy) {
  const float width = scale_ * layout::panel_width;
  std::vector<Action> pressed;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({width, ImGui::GetIO().DisplaySize.y});
  if (ImGui::Begin(
          "Starling", nullptr,
          ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse)) {
    pressed = show_buttons(is_recording);
    show_state();
    show_tabs();
    show_message();
  }
  ImGui::End();
  if (is_busy || runner_.is_behind() || !pressed.empty()) {
    ImGui::GetForegroundDrawList()->AddRectFilled({0, 0}, {width, scale_ * layout::busy_light_height},
                                                  IM_COL32(240, 190, 120, 255));
  }
  return pressed;
}

std::vector<Action> Panel::show_buttons(bool is_recording) {
  std::vector<Action> pressed;
  int place = 0;
  for (const ActionWords& words : actions) {
    const char* label = words.label;
    if (words.action == Action::play && runner_.is_playing()) label = "Pause";
    if (words.action == Action::record && is_recording) label = "Stop";
    if (words.action == Action::follow && viewport_.followed() != Follow::nothing) label = "Let go";
    const float height = place < buttons_in_row ? scale_ * layout::button_height : 0;
    if (place++ % buttons_in_row != 0) ImGui::SameLine();
    ImGui::BeginDisabled(words.action == Action::rewind && !runner_.status().kept_time);
    if (ImGui::Button(fmt::format("{}###{}", label, words.key).c_str(),
                      {scale_ * layout::button_width, height}))
      pressed.push_back(words.action);
    ImGui::EndDisabled();
    widgets::tooltip(fmt::format("{} ({})", words.help, words.key));
  }
  return pressed;
}

void Panel::show_state() {
  const SessionStatus& status = runner_.status();
  const widgets::Rows rows("state");
  if (!rows) return;
  widgets::fact("particles", fmt::format("{}", std::accumulate(status.counts.begin(), status.counts.end(),
                                                               std::uint64_t{0})));
  widgets::fact("time", fmt::format("{:.5g}", status.report.time));
  widgets::fact("step", fmt::format("{}, of length {:.2g}", status.report.step, status.report.time_step));
  widgets::fact("energy drift", fmt::format("{:+.1e}", status.history.energy_drift(status.report)));
  widgets::tooltip("The relative change in total energy since the start or the last change.");
  const bool scrubs = status.snapshots.size() > 1 && !runner_.is_playing();
  widgets::label(scrubs ? "snapshot" : "speed", widgets::Beside::frame);
  ImGui::SetNextItemWidth(-1);
  if (!scrubs) {
    ImGui::SliderFloat("##speed", &runner_.speed, 0.05F, 20, "%.2f",
                       ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
    widgets::tooltip("Changes how many steps a frame takes, and never their length.");
    return;
  }
  if (ImGui::SliderInt("##snapshot", &scrubbed_, 0, static_cast<int>(status.snapshots.size()) - 1, "%d",
                       ImGuiSliderFlags_AlwaysClamp)) {
    runner_.scrub_to(static_cast<std::size_t>(scrubbed_));
  }
  if (!ImGui::IsItemActive() && !runner_.is_behind()) scrubbed_ = static_cast<int>(status.snapshot);
}

void Panel::show_tabs() {
  constexpr std::array names{"Physics", "Picture", "Instruments", "Scenes"};
  ImGui::SetCursorPosY((scale_ * layout::tab_top) - ImGui::GetFrameHeightWithSpacing());
  if (!ImGui::BeginTabBar("tabs")) return;
  const std::optional<int> chosen = std::exchange(chosen_tab_, std::nullopt);
  for (int tab = 0; tab < std::ssize(names); ++tab) {
    if (!ImGui::BeginTabItem(names[tab], nullptr, tab == chosen ? ImGuiTabItemFlags_SetSelected : 0))
      continue;
    viewport_.wants_sample = tab == 2;
    if (ImGui::BeginChild("contents", {0, -4.5F * ImGui::GetFontSize()})) {
      if (tab == 0) show_physics();
      if (tab == 1) show_picture();
      if (tab == 2) show_instruments(runner_, viewport_, device_);
      if (tab == 3) library_.show(runner_, viewport_.camera());
    }
    ImGui::EndChild();
    ImGui::EndTabItem();
  }
  ImGui::EndTabBar();
}

void Panel::show_physics() {
  const SessionStatus& status = runner_.status();
  sim::SceneConfig config;
  config.settings = runner_.settings();
  bool is_changed = false;
  if (const widgets::Rows rows("physics"); rows) {
    for (const sim::Parameter& parameter : sim::parameters()) {
      if (!parameter.live || !matters(parameter.key, status)) continue;
      // A limit on the step is zero when there is none; the step itself then gives the scale.
      const double typical = parameter.unit == "time"     ? status.report.time_step
                             : parameter.unit == "length" ? 1e-3 * viewport_.camera().distance
                                                          : 1;
      if (parameter.numbers(config).size() == 1) {
        is_changed |= controls_.show(parameter, 0, in_words(parameter.key), config, typical);
        continue;
      }
      const std::string name = in_words(parameter.key.substr(parameter.key.find('.') + 1));
      for (std::size_t type = 0; type < sim::particle_types; ++type) {
        if (status.counts[type] > 0)
          is_changed |= controls_.show(parameter, type, fmt::format("{} {}", sim::type_names[type], name),
                                       config, typical);
      }
    }
  }
  widgets::warning(controls_.refusal());
  if (is_changed) runner_.configure(config.settings);
}

void Panel::show_picture() {
  constexpr std::string_view table = "picture.";
  constexpr std::array<std::string_view, 3> of_first_view{"tilt", "azimuth", "zoom"};
  constexpr std::array<std::string_view, 7> of_gas{"gas",         "quantity", "slice", "colours",
                                                   "logarithmic", "low",      "high"};
  const std::optional<render::ColourScale> scale = viewport_.colour_scale();
  sim::SceneConfig config;
  config.picture = viewport_.settings;
  if (const widgets::Rows rows("picture"); rows) {
    for (const sim::Parameter& parameter : sim::parameters()) {
      if (!parameter.key.starts_with(table)) continue;
      const std::string_view name = parameter.key.substr(table.size());
      if (std::ranges::count(of_first_view, name) > 0 ||
          (std::ranges::count(of_gas, name) > 0 && !has_gas(runner_.status())))
        continue;
      controls_.show(parameter, 0, in_words(name), config,
                     !scale          ? 1
                     : name == "low" ? std::max(scale->low, scale->high / 100)
                                     : scale->high);
    }
  }
  sim::PictureSettings& picture = config.picture;
  const bool is_manual = picture.high > picture.low;
  if (scale && ImGui::Button(is_manual ? "Make the range automatic" : "Hold this range")) {
    picture.low = is_manual ? 0 : scale->low;
    picture.high = is_manual ? 0 : scale->high;
  }
  if (picture.shown() != viewport_.settings.shown())
    picture.low = picture.high = 0;  // they were in other units
  widgets::warning(controls_.refusal());
  viewport_.settings = picture;
}

void Panel::show_message() {
  const SessionStatus& status = runner_.status();
  if (status.messages == said_after_ && !message_.empty()) {
    ImGui::TextWrapped("%s", message_.c_str());
  } else if (status.is_fault) {
    widgets::warning(status.message);
  } else {
    ImGui::TextWrapped("%s", status.message.c_str());
  }
}

}  // namespace starling::app
