#include "app/viewer/panel/instruments.hpp"

#include <fmt/format.h>

#include "app/viewer/panel/chart.hpp"
#include "app/viewer/panel/plots.hpp"
#include "app/viewer/panel/widgets.hpp"
#include "sim/units/unit_names.hpp"

namespace starling::app {
namespace {

using widgets::fact;

void show_drifts(const SessionStatus& status, Runner* runner) {
  for (const Graph& graph : drift_graphs(status)) show_chart(graph);
  if (runner == nullptr || !status.settings.gravity.is_mutual()) return;
  if (ImGui::Button("Measure force error")) runner->ask(&Session::measure_force_error);
  widgets::tooltip("Compares the present gravity of 4,096 particles with a direct sum.");
  if (!status.force_error) return;
  ImGui::SameLine();
  ImGui::Text("99%% below %.1e", status.force_error->p99);
}

void show_work(const SessionStatus& status, const Viewport& viewport) {
  const sim::StepReport& report = status.report;
  if (const widgets::Rows rows("work"); rows) {
    fact("leaves, nodes", fmt::format("{}, {}", report.leaves, report.nodes));
    fact("substeps", fmt::format("{}, with {} new trees", report.substeps, report.rebuilds));
    const sim::StepLimit& limit = report.limit;
    fact("step limited by", std::string(sim::detail::named(limit.rule).cause));
    if (limit.rule < sim::StepRule::max_step)
      fact("slowest particle", fmt::format("{}, at {}", limit.particle, status.in_words(limit.step, 3)));
    fact("active",
         fmt::format("{} in a substep", report.updates / std::max<std::uint64_t>(report.substeps, 1)));
    if (report.largest_smoothing_length > 0)
      fact("largest h", sim::detail::with_unit(report.largest_smoothing_length, sim::dimension::length,
                                               status.scene->units, 3));
  }
  if (status.settings.time.may_use_levels()) show_chart(level_graph(viewport.sample()));
}

void show_timings(const sim::StageTimes& times, const Viewport& viewport) {
  const auto stage = [&](const char* name, double milliseconds) {
    if (milliseconds < 0.005) return;  // not a stage of this scene or back end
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
    stage(times.far_field < 0.005 ? "gravity" : "near field", times.near_field);
    stage("gas density", times.gas_density);
    stage("gas forces", times.gas_forces);
    stage("sinks", times.sinks);
    stage("cooling, stars", times.subgrid);
    stage("step limits", times.step_limits);
    fact("whole step", fmt::format("{:.2f}", times.total()));
    fact("picture", fmt::format("{:.2f}", viewport.milliseconds()));
  }
}

}  // namespace

void Instruments::show(const SessionStatus& status, Runner* runner, Viewport& viewport,
                       const sim::DeviceChoice& device) {
  constexpr double seconds_between_profiles = 0.2;
  const bool forms_stars = status.settings.stars.efficiency > 0 || status.report.stars_formed > 0;
  if (forms_stars && !status.is_finished_run && widgets::section("Star formation"))
    show_chart(star_formation_history(status));
  if (status.census.has_gas() && widgets::section("Gas"))
    show_chart(phase_diagram(status, viewport.sample()));
  if (widgets::section("About the middle of the view")) {
    if (seconds_since(profiled_at_) > seconds_between_profiles) {
      const render::Camera& camera = viewport.rig.camera();
      profiles_ = profile_graphs(status, viewport.sample(), camera.target, camera.height() / 2);
      profiled_at_ = Clock::now();
    }
    if (viewport.rig.settings.follow == sim::detail::Followed{} &&
        ImGui::Button("Keep the densest part there"))
      viewport.rig.follow({sim::detail::Followed::Kind::densest_part});
    for (const Graph& graph : profiles_) show_chart(graph);
  }
  if (!status.is_finished_run) {
    if (widgets::section("Conservation")) show_drifts(status, runner);
    if (widgets::section("Work")) show_work(status, viewport);
    if (widgets::section("Milliseconds")) show_timings(status.report.milliseconds, viewport);
  }
  if (!widgets::section("Machine")) return;
  ImGui::TextWrapped("%s", device.explanation.c_str());
  if (status.bytes_in_use > 0)
    ImGui::TextWrapped("%.2f GB of memory in use; the time line has %.2f GB", status.bytes_in_use / 1e9,
                       status.bytes_of_marks / 1e9);
  ImGui::TextWrapped("Pictures by %s", viewport.route().c_str());
}

}  // namespace starling::app
