#include "app/viewer/panel/instruments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <numeric>

#include "app/viewer/panel/profile.hpp"
#include "app/viewer/panel/widgets.hpp"

namespace starling::app {
namespace {

using widgets::fact;

ImVec2 plot_size() { return {ImGui::GetContentRegionAvail().x, 3 * ImGui::GetFontSize()}; }

void plot(const std::string& title, const std::vector<float>& values) {
  ImGui::TextDisabled("%s", title.c_str());
  ImGui::PushID(values.data());
  ImGui::PlotLines("", values.data(), static_cast<int>(values.size()), 0, nullptr, FLT_MAX, FLT_MAX,
                   plot_size());
  ImGui::PopID();
}

double particles_in(const SessionStatus& status) {
  return std::accumulate(status.counts.begin(), status.counts.end(), 0.0);
}

void show_drifts(Runner& runner) {
  const SessionStatus& status = runner.status();
  for (const auto& [name, values] :
       {std::pair{"energy", &status.history.energy()}, std::pair{"momentum", &status.history.momentum()}}) {
    const auto [low, high] = std::ranges::minmax(*values);
    plot(fmt::format("{} drift, from {:.1e} to {:.1e}", name, low, high), *values);
  }
  if (!status.settings.gravity.is_mutual()) return;
  if (ImGui::Button("Measure force error")) runner.ask(&Session::measure_force_error);
  widgets::tooltip("Compares the present gravity of 4,096 particles with a direct sum.");
  if (!status.force_error) return;
  ImGui::SameLine();
  ImGui::Text("99%% below %.1e", status.force_error->p99);
}

void show_profiles(const SessionStatus& status, const Viewport& viewport) {
  const std::vector<Shell> shells =
      radial_profile(viewport.sample(), viewport.camera().target,
                     particles_in(status) / static_cast<double>(viewport.sample().size()));
  if (shells.empty()) return;
  std::vector<float> density;
  std::vector<float> dispersion;
  for (const Shell& shell : shells) {
    density.push_back(static_cast<float>(std::log10(shell.density)));
    dispersion.push_back(static_cast<float>(shell.dispersion));
  }
  ImGui::TextWrapped("About the middle of the view, in log radius from %.2g to %.2g", shells.front().radius,
                     shells.back().radius);
  plot(fmt::format("log density, from {:.2g} to {:.2g}", shells.front().density, shells.back().density),
       density);
  plot(fmt::format("velocity dispersion, from {:.3g} to {:.3g}", shells.front().dispersion,
                   shells.back().dispersion),
       dispersion);
}

void show_work(const SessionStatus& status, const Viewport& viewport) {
  const sim::StepReport& report = status.report;
  if (const widgets::Rows rows("work"); rows) {
    fact("leaves, nodes", fmt::format("{}, {}", report.leaves, report.nodes));
    fact("substeps", fmt::format("{}, with {} new trees", report.substeps, report.rebuilds));
    const sim::StepLimit& limit = report.limit;
    fact("step limited by", std::string(sim::detail::named(limit.rule).cause));
    if (limit.rule < sim::StepRule::max_step)
      fact("slowest particle", fmt::format("{}, at {:.3g}", limit.particle, limit.step));
    fact("active",
         fmt::format("{} in a substep", report.updates / std::max<std::uint64_t>(report.substeps, 1)));
    if (report.largest_smoothing_length > 0)
      fact("largest h", fmt::format("{:.3g}", report.largest_smoothing_length));
  }
  if (!status.settings.time.may_use_levels()) return;
  std::vector<float> levels(status.settings.time.levels);
  for (const render::ParticleFacts& particle : viewport.sample()) {
    levels.resize(std::max<std::size_t>(levels.size(), particle.level + 1U));
    ++levels[particle.level];
  }
  ImGui::TextDisabled("particles on each level, longest step first");
  ImGui::PlotHistogram("##levels", levels.data(), static_cast<int>(levels.size()), 0, nullptr, 0, FLT_MAX,
                       plot_size());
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
    stage("step limits", times.step_limits);
    fact("whole step", fmt::format("{:.2f}", times.total()));
    fact("picture", fmt::format("{:.2f}", viewport.milliseconds()));
    fact("frame", fmt::format("{:.1f}", 1000 / ImGui::GetIO().Framerate));
  }
}

}  // namespace

void show_instruments(Runner& runner, const Viewport& viewport, const sim::DeviceChoice& device) {
  const SessionStatus& status = runner.status();
  if (widgets::section("Conservation")) show_drifts(runner);
  if (widgets::section("Profiles")) show_profiles(status, viewport);
  if (widgets::section("Work")) show_work(status, viewport);
  if (widgets::section("Milliseconds")) show_timings(status.report.milliseconds, viewport);
  if (!widgets::section("Machine")) return;
  ImGui::TextWrapped("%s", device.explanation.c_str());
  ImGui::TextWrapped("%.2f GB of memory in use", status.bytes_in_use / 1e9);
  ImGui::TextWrapped("Pictures by %s", viewport.route().c_str());
}

}  // namespace starling::app
