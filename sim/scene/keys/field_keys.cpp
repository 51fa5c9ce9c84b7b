#include "sim/scene/keys/field_keys.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/gravity/external/fields.hpp"
#include "sim/host/words.hpp"
#include "sim/io/field_table_file.hpp"
#include "sim/scene/keys/table/field_parameters.hpp"
#include "sim/scene/loading.hpp"
#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

using Assignments = std::vector<Assignment>;

bool heeds(FieldKind kind, std::string_view key) {
  constexpr std::array<const char*, field_kind_names.size()> own{
      "",
      " mass radius friction ",
      " mass radius friction ",
      " mass radius axes m200 concentration friction ",
      " mass radius friction ",
      " mass radius height ",
      " speed radius axes ",
      " mass radius slope friction ",
      " mass radius width height ",
      " file "};
  return is_listed(key, own.at(static_cast<std::size_t>(kind))) ||
         is_listed(key,
                   " kind position velocity rotation pattern_speed path_times path growth_times growth "
                   "orbit_time ");
}

FieldPreset preset_in(const Assignments& users) {
  const Assignment* const given = find_assignment(users, "external.preset");
  return given != nullptr ? static_cast<FieldPreset>(numbers_of(*given).front()) : FieldPreset::none;
}

/// galpy's MWPotential2014 (Bovy 2015, ApJS 216, 29), whose parts each give a share of the pull at 8 kpc.
Assignments keys_of_preset(FieldPreset preset, const Units& units, double G) {
  if (preset == FieldPreset::none) return {};
  const double kpc = Units{}.length / units.length;
  const double km_per_s = Units{}.velocity / units.velocity;
  std::vector<ExternalField> parts{
      {.name = "bulge", .kind = FieldKind::power_law, .mass = 0.05, .radius = 1.9 * kpc, .slope = 1.8},
      {.name = "disc",
       .kind = FieldKind::miyamoto_nagai,
       .mass = 0.6,
       .radius = 3 * kpc,
       .height = 0.28 * kpc},
      {.name = "halo", .kind = FieldKind::nfw, .mass = 0.35, .radius = 16 * kpc}};
  for (ExternalField& part : parts) {
    const double pull = -ExternalFields({.fields = {part}}, G).at(0).at({8 * kpc, 0, 0}).acceleration.x;
    part.mass *= G > 0 ? part.mass * std::pow(220 * km_per_s, 2) / (8 * kpc * pull) : 0;
  }
  if (preset == FieldPreset::milky_way_and_lmc) {
    // Its radius puts 1.7e10 solar masses within 8.7 kpc.
    parts.push_back({.name = "lmc",
                     .kind = FieldKind::hernquist,
                     .mass = 15 * Units{}.mass / units.mass,
                     .radius = 17.14 * kpc,
                     .position = kpc * Vector3d{-1.007, -41.044, -27.845},
                     .velocity = km_per_s * Vector3d{-57.127, -236.342, 208.892},
                     .orbit_time = 10 / units.time_in_gigayears(),
                     .has_friction = true});
  }
  Assignments keys;
  for (const auto& [key, numbers] : field_keys(parts))
    keys.push_back(stored_assignment(key, numbers, "external.preset"));
  return keys;
}

void take_virial_mass(FieldKeys& field, const Units& units, double G) {
  const double c = field.concentration;
  field.radius = virial_radius(field.m200, G, nominal_hubble(units)) / c;
  field.mass = field.m200 / (std::log1p(c) - c / (1 + c));
}

/// `table` is "field.NAME.", and `keys` are all of its.
ExternalField read_field(const std::string& table, const Assignments& keys, const Assignments& users,
                         double G, Scene& scene) {
  SceneConfig config;
  assign(keys, config);
  FieldKeys& field = config.field;
  field.name = table.substr(table.find('.') + 1, table.size() - table.find('.') - 2);
  const auto given = [&](const char* key) { return find_assignment(users, table + key) != nullptr; };
  const auto require = [&](bool holds, const std::string& cause) {
    if (!holds)
      throw std::runtime_error(fmt::format("{}: field.{} {}", keys.back().origin, field.name, cause));
  };
  require(find_assignment(keys, table + "kind") != nullptr,
          "needs a kind: " + field_parameters.front().allowed());
  if (field.kind == FieldKind::none) return {};
  const std::string_view kind = field_kind_names.at(static_cast<std::size_t>(field.kind));
  for (const Parameter& parameter : field_parameters) {
    const std::string key(parameter.key.substr(any_field.size()));
    if (heeds(field.kind, key)) continue;
    require(!given(key.c_str()), fmt::format("is of the kind {}, which takes no {}", kind, key));
    // What a file or a preset said of another kind must not linger.
    SceneConfig usual;
    for (std::size_t i = 0; const double number : parameter.numbers(usual)) {
      if (parameter.range.contains(number)) parameter.set(config, i++, number);
    }
  }
  require(given("m200") == given("concentration") && !(given("m200") && (given("mass") || given("radius"))),
          "takes either mass and radius, or m200 and concentration");
  require(!given("m200") || scene.has_units, "has an m200, which needs the scene to have units");
  require(field.path.empty() || !(given("position") || given("velocity") || field.orbit_time > 0),
          "has a path, and so takes no position, velocity or orbit_time");
  require(!field.has_friction || (field.orbit_time > 0 && field.radius > 0),
          "needs an orbit_time and a radius for its friction");
  if (given("m200")) take_virial_mass(field, scene.units, G);
  if (field.kind == FieldKind::table) {
    require(!field.file.empty(), "is a table, and needs its file, which snapshots do not hold");
    const FieldTableFile file = read_field_table(field.file);
    scene.sources.emplace_back(field.file);
    field.table = std::make_shared<PotentialTable>(file.points, file.potential);
    field.radius = file.extent;
    field.height = file.scale;
    field.speed = 1;
  }
  require(field.mass + field.speed > 0 || G == 0,
          fmt::format("needs a {} above zero; the kind none leaves it out",
                      field.kind == FieldKind::logarithmic ? "speed" : "mass"));
  return static_cast<const ExternalField&>(field);
}

}  // namespace

bool has_preset(const Assignments& users) { return preset_in(users) != FieldPreset::none; }

std::vector<ExternalField> read_field_keys(const Assignments& stored, const Assignments& users, double G,
                                           Scene& scene) {
  if (has_preset(users) && !scene.has_units) scene.notes.push_back(note_on_made_up_units(scene));
  std::map<std::string, Assignments> tables;
  for (const Assignments& keys : {stored, keys_of_preset(preset_in(users), scene.units, G), users}) {
    for (const Assignment& key : keys) {
      if (const std::string table = field_table_in(key.key); !table.empty()) tables[table].push_back(key);
    }
  }
  std::vector<ExternalField> all;
  for (const auto& [table, keys] : tables) {
    if (ExternalField field = read_field(table, keys, users, G, scene); field.kind != FieldKind::none)
      all.push_back(std::move(field));
  }
  return all;
}

SceneKeys field_keys(const std::vector<ExternalField>& all) {
  SceneKeys keys;
  for (const ExternalField& field : all) {
    SceneConfig config;
    static_cast<ExternalField&>(config.field) = field;
    for (const Parameter& parameter : field_parameters) {
      const std::string_view key = parameter.key.substr(any_field.size());
      const bool is_derived = is_listed(key, field.orbit_time > 0 ? " path_times path "
                                             : field.path.empty() ? ""
                                                                  : " position velocity ");
      if (std::vector numbers = parameter.numbers(config); heeds(field.kind, key) && !numbers.empty() &&
                                                           !is_derived &&
                                                           !is_listed(key, " m200 concentration "))
        keys[fmt::format("field.{}.{}", field.name, key)] = std::move(numbers);
    }
  }
  return keys;
}

}  // namespace starling::sim::detail
