#include "sim/scene/keys/subgrid_keys.hpp"

#include <fmt/format.h>

#include "sim/host/words.hpp"
#include "sim/io/cooling_files.hpp"
#include "sim/scene/keys/table/subgrid_parameters.hpp"

namespace starling::sim::detail {
namespace {

constexpr std::array<std::string_view, 3> table_names{"none", CoolingSettings::built_in, "(a file)"};

double stored_table(std::string_view name) {
  return static_cast<double>(std::find(table_names.begin(), table_names.end() - 1, name) -
                             table_names.begin());
}

/// Null for one that is built in or absent.
template <class Table>
std::shared_ptr<const Table> table_named(const char* key, std::string& name,
                                         const std::vector<Assignment>& users,
                                         Table (*read)(const std::filesystem::path&), Scene& scene) {
  if (const Assignment* given = find_assignment(users, key)) name = plain_value(*given);
  if (name == table_names.back()) {
    scene.why_it_cannot_run = fmt::format(
        "{}: its run read {} from a file, which snapshots do not hold; set that key again", scene.name, key);
    name = CoolingSettings::built_in;
  }
  if (is_name_of_table(name)) {
    name = lower_case(name);
    return nullptr;
  }
  scene.sources.emplace_back(name);
  return std::make_shared<const Table>(read(name));
}

}  // namespace

bool names_a_cooling_table(std::string_view key) {
  return is_listed(key, " gas.background gas.metal_table ");
}

bool is_name_of_table(std::string_view value) {
  return std::ranges::count(table_names, lower_case(value)) > 0;
}

std::string spell_stored_table(const std::vector<double>& numbers) {
  return std::string(table_names[numbers == std::vector{0.0} ? 0 : numbers == std::vector{1.0} ? 1 : 2]);
}

void store_subgrid_keys(const Settings& settings, SceneKeys& keys) {
  if (settings.cooling.is_on()) {
    keys["gas.background"] = {stored_table(settings.cooling.background)};
    keys["gas.metal_table"] = {stored_table(settings.cooling.metals)};
  }
  for (const Parameter& parameter : subgrid_parameters) {
    if (!settings.has_subgrid_physics() && parameter.read(settings) == parameter.read({}))
      keys.erase(std::string(parameter.key));
  }
}

void take_cooling_tables(const std::vector<Assignment>& users, Scene& scene) {
  scene.settings.units = scene.has_units ? scene.units : Units{0, 0, 0};
  CoolingSettings& cooling = scene.settings.cooling;
  if (!cooling.is_on()) return;
  cooling.background_table =
      table_named("gas.background", cooling.background, users, read_background_table, scene);
  if (cooling.kind != Cooling::metals) {
    cooling.metals = CoolingSettings::built_in;
    return;
  }
  cooling.metal_table = table_named("gas.metal_table", cooling.metals, users, read_metal_table, scene);
  if (cooling.metals == "none")
    throw std::runtime_error(
        R"(gas.metal_table is built-in or a file; gas.cooling = "primordial" leaves metals out)");
}

void choose_subgrid_defaults(const std::vector<Assignment>& given, Scene& scene) {
  Settings& settings = scene.settings;
  const auto is_given = [&](std::string_view key) { return find_assignment(given, key) != nullptr; };
  const auto note_if_idle = [&](const char* key, bool acts, const char* needed) {
    if (!acts && find_assignment(scene.keys, key) != nullptr)
      scene.notes.push_back(fmt::format("{} does nothing without {}", key, needed));
  };
  note_if_idle("gas.background", settings.cooling.is_on(), "gas.cooling");
  note_if_idle("gas.metal_table", settings.cooling.kind == Cooling::metals, R"(gas.cooling = "metals")");
  const bool has_orbits = settings.gravity.is_mutual() || settings.external.is_present();
  note_if_idle("gas.cooling_beta", has_orbits || settings.gas.cooling_beta == 0,
               "gravity or an external field");
  note_if_idle("gas.disc_alpha", has_orbits || settings.gas.disc_alpha == 0, "gravity or an external field");
  if (settings.gas.disc_alpha > 0 &&
      std::ranges::count(settings.external.fields, FieldKind::logarithmic, &ExternalField::kind) > 0)
    scene.notes.emplace_back(
        "gas.disc_alpha takes the orbit's frequency from the potential, which a logarithmic field shifts; "
        "where that is not negative it does nothing");
  if (!settings.has_subgrid_physics()) return;
  if (settings.cosmology.expands() && !is_given("gas.metallicity")) settings.cooling.metallicity = 0;
  // A star then weighs on others as its gas did.
  const std::size_t gas = index_of(ParticleType::gas);
  const std::size_t star = index_of(ParticleType::star);
  if (GravitySettings& gravity = settings.gravity;
      gravity.softening[star] == 0 && !is_given("gravity.softening.star")) {
    gravity.softening[star] = gravity.softening[gas];
    if (!is_given("gravity.physical_softening.star"))
      gravity.physical_softening[star] = gravity.physical_softening[gas];
  }
  if (settings.cooling.is_on() && settings.gravity.is_mutual() && !settings.time.may_use_levels() &&
      !is_given("time.levels"))
    scene.notes.emplace_back("gas that cools needs a wide range of steps; time.levels=auto is much faster");
}

}  // namespace starling::sim::detail
