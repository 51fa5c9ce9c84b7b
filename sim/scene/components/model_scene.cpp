#include "sim/scene/components/model_scene.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/io/storage/file_error.hpp"
#include "sim/scene/keys/nearest_name.hpp"
#include "sim/scene/keys/parameters.hpp"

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

void refuse_unheeded_keys(const Component& component) {
  const Model& model = *component.model;
  for (const Parameter& parameter : parameters()) {
    if (parameter.key.starts_with("generate.") && component.gives(parameter.key) &&
        !model.heeds(parameter.key)) {
      component.refuse(parameter.key, fmt::format("does not apply to {}, which takes count, seed, {}",
                                                  model.name, fmt::join(model.options, ", ")));
    }
  }
}

void require_thin_disc(const Component& component) {
  const DiscShape& disc = component.config.request.galaxy.disc;
  if (disc.thickness < 0.01 * disc.scale || disc.thickness > disc.scale) {
    component.refuse(
        component.gives("generate.disc.height") ? "generate.disc.height" : "generate.disc.radius",
        fmt::format("makes the disc's height {:g} and its radius {:g}, but the height must be from "
                    "0.01 to 1 times the radius",
                    disc.thickness, disc.scale));
  }
}

}  // namespace

void choose_model(Component& component) {
  component.model = &model_named_by(component);
  refuse_unheeded_keys(component);
  require_thin_disc(component);
}

std::vector<Assignment> box_of_model(const Component& component) {
  if (component.model == nullptr || component.model->box == nullptr) {
    return {};
  }
  const auto [x, y, z] = component.model->box(component.config.request);
  return {{.key = "box.size", .value = std::vector{x, y, z}, .origin = component.label()},
          {.key = "box.periodic", .value = "true", .origin = component.label()}};
}

void generate_component(Component& component, const Settings& settings, bool only_a_sample) {
  const Model& model = *component.model;
  if (model.generate == generate_uniform && !settings.box.is_open() && component.gives("generate.radius")) {
    component.refuse("generate.radius", "cannot be used, as the uniform model fills the periodic box");
  }
  ModelRequest request = component.config.request;
  request.gravitational_constant = settings.gravity.constant;
  request.box = settings.box;
  request.ranks = component.ranks;
  request.gas = settings.gas;
  request.cosmology = settings.cosmology;
  component.softening = model.softening(request);
  if (constexpr std::uint64_t sample = 20'000; only_a_sample && model.count(request) > sample) {
    request.count = sample;
    request.grid.across = 0;
  }
  component.content.particles = naming_file(component.label(), [&] { return model.make(request); });
}

}  // namespace starling::sim::detail
