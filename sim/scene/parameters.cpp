#include "sim/scene/parameters.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <stdexcept>

namespace starling::sim {
namespace {

constexpr Range not_negative{.lowest = 0};

constexpr std::array table{
    Parameter{.key = "input.file",
              .field = [](Recipe& r) -> Field { return &r.input_file; },
              .chosen_default = "none",
              .help = "The particle file to start from, relative to the scene file."},
    Parameter{.key = "generate.model",
              .field = [](Recipe& r) -> Field { return &r.model; },
              .chosen_default = "none",
              .help = "The model to make particles from, in place of a file."},
    Parameter{.key = "generate.count",
              .field = [](Recipe& r) -> Field { return &r.count; },
              .range = {.lowest = 1, .highest = most_particles},
              .help = "The number of particles to make."},
    Parameter{.key = "generate.seed",
              .field = [](Recipe& r) -> Field { return &r.seed; },
              .range = {.lowest = 0, .highest = 1e15},
              .help = "Picks the random sample."},
    Parameter{.key = "units.G",
              .field = [](Recipe& r) -> Field { return &r.settings.gravity.constant; },
              .unit = "length velocity^2 / mass",
              .range = not_negative,
              .chosen_default = "from the input",
              .help = "The gravitational constant. Zero turns gravity off."},
    Parameter{
        .key = "gravity.softening",
        .field = [](Recipe& r) -> Field { return &r.settings.gravity.softening; },
        .unit = "length",
        .range = not_negative,
        .chosen_default = "from the input",
        .help = "Plummer-equivalent softening. A pair is Newtonian beyond 2.8 times the larger of its two.",
        .live = true},
    Parameter{.key = "gravity.accuracy",
              .field = [](Recipe& r) -> Field { return &r.settings.gravity.accuracy; },
              .range = {.lowest = 1e-5, .highest = 1e-2},
              .help = "The relative force error that 99% of the particles should stay below.",
              .live = true},
    Parameter{.key = "gas.gamma",
              .field = [](Recipe& r) -> Field { return &r.settings.gas.gamma; },
              .range = {.lowest = 1.0001, .highest = 10},
              .help = "The adiabatic index of the ideal gas.",
              .live = true},
    Parameter{.key = "gas.neighbours",
              .field = [](Recipe& r) -> Field { return &r.settings.gas.neighbours; },
              .range = {.lowest = 16, .highest = 512},
              .help = "The kernel-weighted number of neighbours within a smoothing length.",
              .live = true},
    Parameter{.key = "gas.viscosity",
              .field = [](Recipe& r) -> Field { return &r.settings.gas.viscosity; },
              .range = {.lowest = 0, .highest = 10},
              .help = "The strength (alpha) of the viscosity that captures shocks.",
              .live = true},
    Parameter{.key = "gas.courant",
              .field = [](Recipe& r) -> Field { return &r.settings.gas.courant; },
              .range = {.lowest = 0.001, .highest = 0.5},
              .help = "A step is at most twice this, times the smoothing length over the signal speed.",
              .live = true},
    Parameter{.key = "time.accuracy",
              .field = [](Recipe& r) -> Field { return &r.settings.time.accuracy; },
              .range = {.lowest = 1e-6, .highest = 1},
              .help = "A step is at most the root of twice this, times the softening over the acceleration.",
              .live = true},
    Parameter{.key = "time.max_step",
              .field = [](Recipe& r) -> Field { return &r.settings.time.max_step; },
              .unit = "time",
              .range = not_negative,
              .help = "The longest step. Zero sets no limit.",
              .live = true},
    Parameter{.key = "time.end",
              .field = [](Recipe& r) -> Field { return &r.end_time; },
              .unit = "time",
              .chosen_default = "none",
              .help = "Where a run stops when it is given neither --until nor --steps."},
    Parameter{
        .key = "output.interval",
        .field = [](Recipe& r) -> Field { return &r.output_interval; },
        .unit = "time",
        .range = not_negative,
        .help = "Snapshots fall on the multiples of this time. Zero writes only the first and last state."},
};

}  // namespace

std::span<const Parameter> parameters() { return table; }

bool Range::contains(double value) const {
  return std::isfinite(value) && value >= lowest && value <= highest;
}

std::string Range::describe() const {
  if (std::isfinite(highest)) {
    return fmt::format("from {:.10g} to {:.10g}", lowest, highest);
  }
  return std::isfinite(lowest) ? fmt::format("{:.10g} or more", lowest) : "finite";
}

std::span<double> Parameter::numbers(Recipe& recipe) const {
  const Field place = field(recipe);
  if (const auto* one = std::get_if<double*>(&place)) {
    return {*one, 1};
  }
  if (const auto* each = std::get_if<PerType<double>*>(&place)) {
    return **each;
  }
  return {};
}

void Parameter::check(double value) const {
  if (!range.contains(value)) {
    throw std::runtime_error(fmt::format("{} must be {}, not {}", key, range.describe(), value));
  }
}

std::vector<double> Parameter::read(const Settings& settings) const {
  Recipe recipe;
  recipe.settings = settings;
  const std::span<const double> values = numbers(recipe);
  return {values.begin(), values.end()};
}

void Parameter::write(Settings& settings, std::size_t index, double value) const {
  check(value);
  Recipe recipe;
  recipe.settings = settings;
  numbers(recipe)[index] = value;
  settings = recipe.settings;
}

}  // namespace starling::sim
