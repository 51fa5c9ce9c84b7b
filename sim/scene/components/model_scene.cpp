#include "sim/scene/components/model_scene.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/host/words.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/materials/catalogue.hpp"
#include "sim/scene/keys/parameters.hpp"
#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

const Model& model_named_by(const Component& component) {
  std::vector<std::string_view> names;
  for (const Model& model : models()) {
    if (model.name == lower_case(component.config.model)) {
      return model;
    }
    names.push_back(model.name);
  }
  component.refuse("generate.model", fmt::format("must be one of {}, not \"{}\"", fmt::join(names, ", "),
                                                 component.config.model));
}

void refuse_unheeded_keys(const Component& component, std::string_view shared) {
  const Model& model = *component.model;
  for (const Parameter& parameter : parameters()) {
    if (parameter.key.starts_with("generate.") && component.gives(parameter.key) &&
        !model.heeds(parameter.key) && !is_listed(parameter.key, shared)) {
      component.refuse(parameter.key, fmt::format("does not apply to {}, which takes count, seed, {}",
                                                  model.name, fmt::join(model.options, ", ")));
    }
  }
}

void require_thin_disc(const Component& component, const std::string& table, const DiscShape& disc) {
  if (disc.thickness < 0.01 * disc.scale || disc.thickness > disc.scale) {
    component.refuse(
        table + (component.gives(table + "height") ? "height" : "radius"),
        fmt::format("makes the disc's height {:g} and its radius {:g}, but the height must be from "
                    "0.01 to 1 times the radius",
                    disc.thickness, disc.scale));
  }
}

void check_virial_mass(const Component& component, const Scene& scene) {
  for (const char* key : {"generate.mass", "generate.radius"}) {
    if (component.gives(key)) component.refuse(key, "cannot be used with m200, which decides it");
  }
  if (!scene.has_units || scene.settings.gravity.constant == 0)
    component.refuse("generate.m200",
                     "needs G above 0, and the scene to have units, such as units.length = \"1 kpc\"");
}

/// Tillotson's water boils at 100 K, for one.
void note_vapour(const Component& component, Scene& scene) {
  const Zone& top = component.structure.back();
  constexpr double thinnest_solid = 100;  // kg/m³
  const std::string name = name_of_material(top.material, scene.settings.materials);
  if (is_listed(name, " ideal-gas hydrogen helium hydrogen-helium ") ||
      top.density * in_si(dimension::density, scene.units) > thinnest_solid)
    return;
  scene.notes.push_back(component.note(
      fmt::format("its {} is vapour at the surface, which swells its radius; lower {} for a solid one", name,
                  key_in_component("generate.surface_temperature", component.name))));
}

void prepare_body(Component& component, Scene& scene) {
  ModelRequest& request = component.config.request;
  if (!scene.why_it_cannot_run.empty()) throw std::runtime_error(scene.why_it_cannot_run);
  if (!scene.settings.gravity.is_mutual() || !evolves_energy(scene.settings.gas.eos) ||
      scene.settings.cosmology.expands())
    component.refuse("generate.model",
                     R"(needs its own gravity, static space, and gas.eos = "ideal" or "materials")");
  if (constexpr std::uint64_t fewest = 500; request.count < fewest)
    scene.notes.push_back(component.note(
        fmt::format("{} particles are too few to resolve a body; raise generate.count", request.count)));
  if (component.model->has_materials() && !scene.has_units)
    component.refuse("generate.model",
                     "needs the scene to have units: leave units.G out, or give two units with it");
  request.body.units = scene.units;
  request.body.own_materials = scene.settings.materials;
  component.structure = naming_file(component.label(), [&] { return component.model->structure(request); });
  note_vapour(component, scene);
}

}  // namespace

void choose_model(Component& component, std::string_view shared) {
  component.model = &model_named_by(component);
  refuse_unheeded_keys(component, shared);
  if (const std::size_t shares = component.config.request.galaxy.shares.size(); shares != 0 && shares != 4)
    component.refuse("generate.shares",
                     "takes four weights: for the halo, the disc's stars, its gas and the bulge");
}

void share_count(const Assignment& total, std::vector<Component>& components) {
  double left = numbers_of(total).front();
  double claims = 0;
  const auto claim_of = [](const Component& component) {
    return component.model != nullptr ? static_cast<double>(component.config.request.count) : 0;
  };
  for (const Component& component : components) claims += claim_of(component);
  if (claims == 0)
    throw std::runtime_error(total.origin + ": generate.count cannot be used, as no component is a model");
  for (Component& component : components) {
    const double claim = claim_of(component);
    if (claim == 0) continue;
    ModelRequest& request = component.config.request;
    // A single particle is a body, and no sample.
    if (claim > 1) request.scale_counts(std::max(left, 0.0) / claims);
    component.takes_a_share = !component.gives("generate.count");
    left -= claim_of(component);
    claims -= claim;
    // The keys are read again once their units are known.
    SceneConfig scaled = component.config;
    for (const Parameter& parameter : parameters()) {
      if (parameter.key == "generate.count" ||
          (parameter.key.ends_with(".count") && parameter.is_of_component() &&
           component.gives(parameter.key))) {
        component.assignments.push_back(
            {key_in_component(parameter.key, component.name), parameter.numbers(scaled), total.origin});
      }
    }
  }
}

std::vector<Assignment> box_of_model(const Component& component) {
  if (component.model == nullptr || component.model->box == nullptr) {
    return {};
  }
  const auto [x, y, z] = component.model->box(component.config.request);
  return {{.key = "box.size", .value = std::vector{x, y, z}, .origin = component.label()},
          {.key = "box.periodic", .value = "true", .origin = component.label()}};
}

void prepare_model(Component& component, Scene& scene) {
  const Model& model = *component.model;
  const Settings& settings = scene.settings;
  ModelRequest& request = component.config.request;
  if (model.generate == generate_uniform && !settings.box.is_open() && component.gives("generate.radius")) {
    component.refuse("generate.radius", "cannot be used, as the uniform model fills the periodic box");
  }
  require_thin_disc(component, "generate.disc.", request.galaxy.disc);
  require_thin_disc(component, "generate.thick_disc.", request.galaxy.thick_disc);
  if (request.m200 > 0) check_virial_mass(component, scene);
  request.gravitational_constant = settings.gravity.constant;
  request.hubble = nominal_hubble(scene.units);
  request.box = settings.box;
  request.ranks = component.ranks;
  request.gas = settings.gas;
  request.cosmology = settings.cosmology;
  if (model.heeds("generate.gas_mass") && (settings.gas.sound_speed == 0 || settings.gravity.constant == 0))
    component.refuse("generate.model",
                     "is a gas disc, which needs G above 0, and a gas.sound_speed for its thickness");
  if (model.structure != nullptr) prepare_body(component, scene);
  component.softening = model.softening(request);
  // A single particle has no equilibrium to find.
  if (model.parts != nullptr && model.count(request) > 1) component.parts = model.parts(request);
}

void generate_component(Component& component, bool only_a_sample) {
  const Model& model = *component.model;
  ModelRequest request = component.config.request;
  if (constexpr std::uint64_t sample = 20'000; only_a_sample && model.count(request) > sample) {
    request.scale_counts(sample / static_cast<double>(model.count(request)));
    if (request.part_counts == PartCounts{}) request.count = sample;
    request.grid.across = 0;
  }
  component.content.particles = naming_file(component.label(), [&] {
    return component.structure.empty() ? model.make(request) : sample_in_shells(component.structure, request);
  });
}

}  // namespace starling::sim::detail
