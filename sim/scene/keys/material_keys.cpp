#include "sim/scene/keys/material_keys.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/io/material_table_file.hpp"
#include "sim/materials/catalogue.hpp"
#include "sim/math/hash.hpp"

namespace starling::sim::detail {
namespace {

namespace fs = std::filesystem;
using Assignments = std::vector<Assignment>;

fs::path folder_of_tables(const Assignments& users) {
  if (const Assignment* const given = find_assignment(users, "gas.tables")) return plain_value(*given);
  const Assignment* const input = find_assignment(users, "input.file");
  return input != nullptr ? fs::path(plain_value(*input)).parent_path() : fs::path();
}

void read_table(MaterialKeys& material, const fs::path& folder, Scene& scene) {
  if (material.file.empty()) {
    const KnownMaterial* const known = known_material(material.id);
    if (known == nullptr || known->file.empty()) {
      throw std::runtime_error(fmt::format(
          "material {0} needs material.{1}.tillotson or material.{1}.file; snapshots hold no tables",
          material.id, material.name));
    }
    material.file = folder / known->file;
    if (std::error_code absent; !fs::exists(material.file, absent)) {
      throw std::runtime_error(
          fmt::format("material {} ({}) needs the table {}, which is missing; it comes with SWIFT and WoMa, "
                      "and gas.tables names its folder",
                      material.id, material.name, material.file));
    }
  }
  scene.sources.emplace_back(material.file);
  material.table = std::make_shared<const MaterialTable>(read_material_table(material.file));
}

}  // namespace

std::vector<MaterialKeys> read_material_keys(const Assignments& stored, const Assignments& users) {
  std::map<std::string, Assignments> tables;
  for (const Assignments* keys : {&stored, &users}) {
    for (const Assignment& key : *keys) {
      if (const std::string table = material_table_in(key.key); !table.empty()) tables[table].push_back(key);
    }
  }
  std::vector<MaterialKeys> defined;
  for (const auto& [table, keys] : tables) {
    SceneConfig config;
    assign(keys, config);
    MaterialKeys& material = defined.emplace_back(config.material);
    material.name = table.substr(table.find('.') + 1, table.size() - table.find('.') - 2);
    if (material.id == 0) material.id = material_named(material.name, {}).value_or(0);
    if (material.id == 0)
      throw std::runtime_error(
          fmt::format("{}: material.{} needs an id, such as 190", keys.back().origin, material.name));
  }
  return defined;
}

void take_materials(std::vector<MaterialKeys> defined, const std::set<std::uint64_t>& needed,
                    const Assignments& users, Scene& scene) {
  const auto cannot_run = [&](const std::string& why) {
    if (scene.why_it_cannot_run.empty()) scene.why_it_cannot_run = why;
  };
  for (const std::uint64_t id : needed) {
    if (is_available(id, {}) || std::ranges::count(defined, id, &Material::id) > 0) continue;
    if (known_material(id) != nullptr) {
      defined.push_back({{name_of_material(id, {}), id}, ""});
    } else {
      cannot_run(
          fmt::format("Starling knows no material {0}; define it in a [material.NAME] with id = {0}", id));
    }
  }
  std::vector<Material>& materials = scene.settings.materials = {};
  for (MaterialKeys& material : defined) {
    try {
      if (material.tillotson.empty() || !material.file.empty())
        read_table(material, folder_of_tables(users), scene);
      materials.push_back(material);
    } catch (const std::runtime_error& fault) {
      cannot_run(fault.what());
    }
  }
  check_materials(materials);
}

std::uint32_t checksum_of_tables(const Settings& settings) {
  std::uint32_t sum = 0;  // A resumed run may list them in another order.
  for (const Material& material : settings.materials) {
    if (material.table) sum += static_cast<std::uint32_t>(hashed(material.id, material.table->checksum));
  }
  return sum;
}

void store_material_keys(const Settings& settings, SceneKeys& keys) {
  for (const Material& material : settings.materials) {
    keys[fmt::format("material.{}.id", material.name)] = {static_cast<double>(material.id)};
    if (!material.tillotson.empty())
      keys[fmt::format("material.{}.tillotson", material.name)] = material.tillotson;
  }
}

}  // namespace starling::sim::detail
