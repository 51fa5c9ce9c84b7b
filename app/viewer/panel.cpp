#include "app/viewer/panel.hpp"

#include <fmt/core.h>

#include <utility>

#include "app/viewer/layout.hpp"
#include "app/viewer/widgets.hpp"

namespace starling::app {
namespace {

using widgets::fact;

void show_help() {
  if (const widgets::Rows rows("help"); rows) {
    fact("drag", "orbit");
    fact("right drag", "pan");
    fact("wheel", "zoom");
  }
}

}  // namespace

Panel::Panel(Session& session, Viewport& viewport, std::string device, float scale)
    : session_(session),
      viewport_(viewport),
      device_(std::move(device)),
      scale_(scale),
      controls_(session.scene()) {}

void Panel::show() {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({scale_ * layout::panel_width, ImGui::GetIO().DisplaySize.y});
  if (ImGui::Begin("Starling", nullptr,
                   ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove)) {
    show_buttons();
    widgets::warning(session_.error());
    if (widgets::section("State")) show_state();
    if (widgets::section("Parameters")) controls_.show(session_);
    if (widgets::section("Milliseconds")) show_timings();
    if (widgets::section("Machine")) show_machine();
    if (widgets::section("Camera")) show_help();
  }
  ImGui::End();
}

void Panel::show_buttons() {
  const auto button = [&](const char* label, const char* help) {
    const bool pressed =
        ImGui::Button(label, {scale_ * layout::button_width, scale_ * layout::button_height});
    widgets::tooltip(help);
    return pressed;
  };
  if (button(session_.playing() ? "Pause###play" : "Play###play", "Play or pause (Space)")) {
    session_.toggle_playing();
  }
  ImGui::SameLine();
  if (button("Step", "Take one step (S)")) session_.step();
  ImGui::SameLine();
  if (button("Reset", "Start again, keeping the parameters (R)")) session_.reset();
  ImGui::SameLine();
  if (button("Fit", "Frame the particles (F)")) viewport_.fit();
}

void Panel::show_state() const {
  const sim::StepReport& report = session_.simulation().report();
  if (const widgets::Rows rows("state"); rows) {
    fact("particles", fmt::format("{}", session_.scene().particles.size()));
    fact("time", fmt::format("{:.5g}", report.time));
    fact("step", fmt::format("{}", report.step));
    fact("time step", fmt::format("{:.3g}", report.time_step));
    fact("energy drift", fmt::format("{:+.1e}", session_.energy_drift()));
    widgets::tooltip(
        "The relative change in total energy since the start or the last change of a parameter.");
    fact("leaves, nodes", fmt::format("{}, {}", report.leaves, report.nodes));
  }
}

void Panel::show_timings() const {
  const sim::StageTimes& times = session_.simulation().report().milliseconds;
  const auto stage = [&](const char* name, double milliseconds) {
    if (milliseconds <= 0) return;  // not a stage of this scene or back end
    widgets::label(name);
    ImGui::Text("%.2f", milliseconds);
    ImGui::SameLine(4 * ImGui::GetFontSize());
    ImGui::ProgressBar(static_cast<float>(milliseconds / times.total()), {-1, ImGui::GetFontSize()}, "");
  };
  if (const widgets::Rows rows("timings"); rows) {
    stage("integrate", times.integrate);
    stage("sort", times.sort);
    stage("tree", times.tree);
    stage("moments", times.moments);
    stage("far field", times.far_field);
    stage(times.far_field > 0 ? "near field" : "gravity", times.near_field);
    stage("gas density", times.gas_density);
    stage("gas forces", times.gas_forces);
    fact("whole step", fmt::format("{:.2f}", times.total()));
    fact("picture", fmt::format("{:.2f}", viewport_.milliseconds()));
  }
}

void Panel::show_machine() const {
  ImGui::TextWrapped("%s", device_.c_str());
  ImGui::TextWrapped("Pictures by %s", viewport_.route().c_str());
}

}  // namespace starling::app
