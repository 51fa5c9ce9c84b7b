#include "app/cli/job/run_notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/time/expansion.hpp"

namespace starling::app {

bool should_keep_energy(const sim::Settings& settings) {
  return sim::detail::evolves_energy(settings.gas.eos) && settings.gas.cooling_beta == 0 &&
         settings.sinks.radius == 0 && settings.external.keeps_energy() &&
         std::ranges::max(settings.gravity.physical_softening) == 0;
}

double energy_rounding(const sim::Settings& settings, double start_time) {
  if (!settings.cosmology.expands() || !settings.gravity.is_mutual()) return 0;
  const auto [x, y, z] = settings.box.size;
  const double mass =
      x * y * z * sim::detail::mean_matter_density(settings.cosmology, settings.gravity.constant);
  return 1e-6 * settings.gravity.constant * mass * mass / (std::cbrt(x * y * z) * start_time);
}

std::string advice_on_energy(const sim::Settings& settings, sim::RunSize size) {
  if (!settings.box.is_open() && settings.external.is_present())
    return "the external field is not periodic, so whatever crosses a face jumps in energy: try "
           "box.periodic=false";
  std::vector<const char*> cures;
  if (size.has_gas) cures.push_back("a smaller gas.courant");
  cures.push_back("a smaller time.accuracy or time.max_step");
  if (settings.time.may_use_levels()) cures.push_back("fewer time.levels");
  if (settings.gravity.is_mutual()) {
    constexpr std::uint64_t few_enough_to_sum = 10'000;
    cures.push_back("a larger gravity.softening");
    if (settings.gravity.method == sim::GravityMethod::tree)
      cures.push_back(size.particles <= few_enough_to_sum ? "gravity.method=direct"
                                                          : "a smaller gravity.accuracy");
  }
  return fmt::format("try {}", fmt::join(cures, ", or "));
}

std::vector<std::string> notes_on_steps(const RunStats& stats) {
  const sim::StepLimit& tightest = stats.tightest;
  if (tightest.rule == sim::StepRule::none) return {};
  const sim::detail::NamedRule& rule = sim::detail::named(tightest.rule);
  if (tightest.rule == sim::StepRule::max_step)
    return {fmt::format("every step was limited by {}", rule.cause)};
  return {fmt::format(
      "the shortest step, {:.3g} near t = {:.4g}, was that of particle {}, limited by {}; it grows with {}",
      tightest.step, stats.tightest_time, tightest.particle, rule.cause, rule.cure)};
}

std::vector<std::string> notes_on_strained_gas(const sim::StepReport& report) {
  std::vector<std::string> notes;
  if (report.lacking_neighbours > 0) {
    notes.push_back(
        fmt::format("{} gas particles have too few neighbours, even at a smoothing length of {:.4g}",
                    report.lacking_neighbours, report.largest_smoothing_length));
  }
  if (report.floor_energy > 0) {
    notes.push_back(
        fmt::format("an energy of {:.3g} was added to keep internal energies from falling below zero",
                    report.floor_energy));
  }
  return notes;
}

std::vector<std::string> notes_on_stars(const sim::Settings& settings, const sim::StepReport& report) {
  if (settings.stars.efficiency == 0 || report.step == 0 ||
      report.stars_formed + report.star_formation_rate > 0)
    return {};
  return {
      fmt::format("no gas is as dense as stars.threshold = {:g}, and no stars have formed; coarse particles "
                  "need a lower one",
                  settings.stars.threshold)};
}

std::vector<std::string> notes_for_yt(const sim::Scene& scene, const Extent& extent) {
  std::vector<std::string> notes;
  // For an expanding box, yt divides by h itself.
  const double h = scene.cosmology.value_or(sim::Cosmology{}).h;
  if (const sim::Units units{scene.units.length * h, scene.units.mass * h, scene.units.velocity};
      !units.is_galactic()) {
    notes.push_back(fmt::format(
        R"(to open the snapshots in yt, pass unit_base={{"length": ({:.7g}, "{}"), "mass": ({:.7g}, "{}"), )"
        R"("velocity": ({:.7g}, "cm/s"), "specific_energy": ({:.7g}, "erg/g")}})",
        units.length, scene.cosmology ? "cmcm/h" : "cm", units.mass, scene.cosmology ? "g/h" : "g",
        units.velocity, units.of(sim::dimension::specific_energy)));
  }
  if (scene.settings.box.is_open() && extent.reach > 0) {
    notes.push_back(
        fmt::format("for yt's plots of particles, pass bounding_box=[[-{0:.3g}, {0:.3g}], [-{0:.3g}, "
                    "{0:.3g}], [-{0:.3g}, {0:.3g}]]",
                    1.02 * extent.reach));
  }
  return notes;
}

}  // namespace starling::app
