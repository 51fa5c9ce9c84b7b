#include <fmt/format.h>

#include "app/cli/announce.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/json.hpp"
#include "sim/host/words.hpp"
#include "sim/io/totals.hpp"
#include "sim/scene/loading.hpp"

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

sim::ParticleFile read_as_asked(const SceneOptions& options) {
  const std::vector<sim::detail::Assignment> keys = sim::detail::parse_overrides(options.overrides);
  sim::SceneConfig config;
  assign(keys, config);
  for (const sim::detail::Assignment& key : keys) {
    if (!sim::detail::is_listed(sim::detail::lower_case(key.key),
                                " input.columns input.skip_rows cosmology.comoving ")) {
      throw std::runtime_error(key.origin +
                               ": info shows the numbers as stored, and takes only input.columns, "
                               "input.skip_rows and cosmology.comoving");
    }
  }
  sim::ParticleFile file = sim::read_particle_file(options.input, {config.input_columns, config.skip_rows});
  if (find_assignment(keys, "cosmology.comoving") != nullptr) file.comoving = config.comoving;
  return file;
}

}  // namespace

void info(const SceneOptions& options, Output output) {
  sim::ParticleFile file = read_as_asked(options);
  if (!file.foreign_physics.empty()) file.notes.push_back("it cannot run: " + file.foreign_physics);
  if (const std::size_t massless = sim::massless_gas_in(file).size(); massless > 0) {
    file.notes.push_back(
        fmt::format("{} gas particles have zero mass; a run needs input.drop_massless_gas=true", massless));
  }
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
