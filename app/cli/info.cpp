#include <fmt/format.h>

#include "app/cli/announce.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/json.hpp"
#include "sim/io/totals.hpp"
#include "sim/particles/words.hpp"

namespace starling::app {
namespace {

void print_row(std::string_view label, const std::string& value) { fmt::print("{:<16}{}\n", label, value); }

std::string as_text(const std::optional<double>& value) {
  return value ? fmt::format("{:.10g}", *value) : "none";
}

void print_table(const sim::ParticleFile& file, const sim::FileTotals& totals) {
  print_row("format",
            file.format + (file.paths.size() > 1 ? fmt::format(", {} files", file.paths.size()) : ""));
  print_row("count", std::to_string(file.particles.size()));
  for (std::size_t type = 0; type < sim::particle_types; ++type) {
    if (totals.counts[type] > 0) {
      print_row(fmt::format("  {} {}", type, sim::type_names[type]), std::to_string(totals.counts[type]));
    }
  }
  const auto& centre = totals.centre_of_mass;
  print_row("time", as_text(file.particles.time));
  print_row("mass", as_text(totals.mass));
  print_row("centre of mass",
            centre ? fmt::format("{:.10g}, {:.10g}, {:.10g}", centre->x, centre->y, centre->z) : "none");
  print_row("kinetic", as_text(totals.kinetic));
  print_row("thermal", as_text(totals.thermal));
}

sim::ReadOptions read_options_from(const std::vector<std::string>& overrides) {
  const std::vector<sim::detail::Assignment> keys = sim::detail::parse_overrides(overrides);
  sim::Recipe recipe;
  assign(keys, recipe);
  for (const sim::detail::Assignment& key : keys) {
    if (sim::detail::lower_case(key.key) != "input.columns") {
      throw std::runtime_error(key.origin +
                               ": info shows the numbers as stored, and takes only input.columns");
    }
  }
  return {.columns = recipe.input_columns};
}

}  // namespace

void info(const SceneOptions& options, Output output) {
  sim::ParticleFile file = sim::read_particle_file(options.input, read_options_from(options.overrides));
  if (file.comoving) {
    file.notes.emplace_back("the coordinates are comoving, and the totals are of the numbers as stored");
  }
  if (file.holds_entropy) {
    file.notes.emplace_back("the gas holds entropy, so `thermal` is not an energy");
  }
  if (file.holds_temperature) {
    file.notes.emplace_back(
        "`thermal` sums the temperature field, so it is an energy only if that holds one");
  }
  print_notes(file.notes);

  const sim::FileTotals totals = sim::totals_of(file);
  if (output == Output::json) {
    fmt::print("{}\n", as_json(file, totals));
  } else {
    print_table(file, totals);
  }
}

}  // namespace starling::app
