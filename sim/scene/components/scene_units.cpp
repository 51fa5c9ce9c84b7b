#include "sim/scene/components/scene_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "sim/scene/components/common_physics.hpp"
#include "sim/scene/keys/field_keys.hpp"

namespace starling::sim::detail {
namespace {

bool has_real_units(const Component& component) {
  const ParticleFile& file = component.content;
  return file.units && !file.units->is_made_up();
}

bool are_alike(const Units& a, const Units& b) {
  return agree(a.length, b.length) && agree(a.mass, b.mass) && agree(a.velocity, b.velocity);
}

std::optional<Units> units_of_files(const std::vector<Component>& components) {
  const Component* first = nullptr;
  for (const Component& component : components) {
    if (!component.content.units) {
      continue;
    }
    first = first != nullptr ? first : &component;
    if (!are_alike(*component.content.units, *first->content.units)) {
      component.refuse(
          "input.file",
          fmt::format("has other units ({}) than {} ({}), and Starling converts nothing",
                      component.content.units->describe(), first->label(), first->content.units->describe()));
    }
  }
  return first != nullptr ? first->content.units : std::nullopt;
}

std::optional<double> constant_of_file(const Component& component) {
  if (const auto settings = settings_stating("units.G", component)) {
    return settings->gravity.constant;
  }
  const std::optional<Units>& units = component.content.units;
  return units ? std::optional(units->gravitational_constant()) : component.content.customary_constant;
}

/// Why a component has the scene's G, or nothing if that goes without saying.
std::string_view reason_for_constant(const Component& component, double constant, bool is_from_files) {
  if (component.model != nullptr) {
    return component.model->is_galactic || component.model->is_cosmic || component.model->has_materials() ||
                   constant == 1
               ? ""
               : "the model's mass and radius are in the units of the rest of the scene, so";
  }
  if (component.content.keys.contains("units.G")) {
    return "";
  }
  if (component.content.units) {
    return "the file's units give";
  }
  if (component.content.customary_constant) {
    return "the file states no units: assumed its format's usual";
  }
  return is_from_files ? "the file states no units: assumed those of the other files, so"
                       : "the file states no units: assumed kpc, 1e10 Msun and km/s, so";
}

void require_galactic_where_needed(const std::vector<Component>& components, double constant) {
  for (const Component& component : components) {
    if (component.model != nullptr && component.model->is_galactic &&
        !agree(constant, Units{}.gravitational_constant())) {
      component.refuse(
          "generate.model",
          fmt::format(
              "is in kpc, 1e10 Msun and km/s, but the scene has G = {0:g}; give the galaxy's masses and "
              "lengths in the scene's units, and set units.G = {0:g}",
              constant));
    }
  }
}

double constant_of_components(const std::vector<Component>& components, bool is_in_galaxy, Scene& scene) {
  const std::optional<double> of_files = value_of_files(components, "units.G", constant_of_file);
  const bool all_suit_any_units = std::ranges::all_of(components, [](const Component& component) {
    return component.model != nullptr && !component.model->is_galactic;
  });
  // A file that says nothing is most often GADGET's, and in equilibrium with its G.
  const bool has_file = std::ranges::count(components, nullptr, &Component::model) > 0;
  const double galactic = (has_file ? gadget_units : Units{}).gravitational_constant();
  const bool has_planet = std::ranges::any_of(components, [](const Component& component) {
    return component.model != nullptr && component.model->has_materials();
  });
  const double constant = of_files.value_or(has_planet ? si_units.gravitational_constant()
                                            : all_suit_any_units && !is_in_galaxy ? 1
                                                                                  : galactic);

  require_galactic_where_needed(components, constant);
  for (const Component& component : components) {
    if (const std::string_view reason = reason_for_constant(component, constant, of_files.has_value());
        !reason.empty()) {
      scene.notes.push_back(
          component.note(fmt::format("{} G = {:g}; change it with --set units.G=VALUE", reason, constant)));
    }
  }
  return constant;
}

struct GivenUnits {
  const Assignment* length;
  const Assignment* mass;
  const Assignment* velocity;

  [[nodiscard]] int count() const {
    return 3 - static_cast<int>(std::ranges::count(std::array{length, mass, velocity}, nullptr));
  }
};

/// Changes a unit that was not given, so that G has this value.
Units completed(Units units, const GivenUnits& given, double constant) {
  const double excess =
      constant / (cgs::newton_constant * units.of({.length = -1, .mass = 1, .velocity = -2}));
  if (given.mass == nullptr) {
    units.mass *= excess;
  } else if (given.velocity == nullptr) {
    units.velocity /= std::sqrt(excess);
  } else {
    units.length /= excess;
  }
  return units;
}

/// The G of files that have one but no units, such as Tipsy's. Arrays from Python have only a default.
std::optional<double> bare_constant_of_files(const std::vector<Component>& components) {
  return value_of_files(components, "units.G", [](const Component& component) {
    const ParticleFile& file = component.content;
    const bool is_bare = !file.paths.empty() && !has_real_units(component);
    return is_bare ? constant_of_file(component) : std::nullopt;
  });
}

/// For a user who gives units. Those not given are the files', or galactic, unless G calls for others.
double constant_with_given_units(std::optional<double> constant, const GivenUnits& given,
                                 bool files_have_units, Scene& scene) {
  Units& units = scene.units;
  if (!constant) {
    scene.notes.push_back(
        fmt::format("the units {} give G = {:g}", units.describe(), units.gravitational_constant()));
    return units.gravitational_constant();
  }
  if (units.fit(*constant)) return *constant;
  if (given.count() == 3 || (given.count() == 1 && files_have_units)) {
    const Assignment* blamed = given.velocity != nullptr ? given.velocity
                               : given.mass != nullptr   ? given.mass
                                                         : given.length;
    throw std::runtime_error(
        fmt::format("{}: the units ({}) give G = {:g}, which contradicts units.G = {:g}; give two of "
                    "units.length, units.mass and units.velocity with it, or all three without it",
                    blamed->origin, units.describe(), units.gravitational_constant(), *constant));
  }
  units = completed(units, given, *constant);
  scene.notes.push_back(fmt::format(
      "with G = {:g} the units are {}{}", *constant, units.describe(),
      given.count() == 1 ? "; give a second of units.length, units.mass and units.velocity to choose them"
                         : ""));
  return *constant;
}

/// Cosmological codes' lengths and masses hold a factor of h. Others' headers often have one that is unused.
void allow_for_h(const std::vector<Component>& components, Scene& scene) {
  const ParticleFile& file = components.front().content;
  const double h = file.cosmology.h;
  if (h == 1) return;
  if (file.comoving) {
    scene.units.length /= h;
    scene.units.mass /= h;
  } else {
    scene.notes.push_back(
        fmt::format("the header has h = {:g} but no units; if its lengths and masses are over h, set "
                    "units.length and units.mass",
                    h));
  }
}

}  // namespace

double decide_units(const std::vector<Component>& components, const std::vector<Assignment>& users,
                    Scene& scene) {
  const std::optional<Units> stated = units_of_files(components);
  const bool files_have_units = std::ranges::any_of(components, has_real_units);
  const GivenUnits given{find_assignment(users, "units.length"), find_assignment(users, "units.mass"),
                         find_assignment(users, "units.velocity")};
  SceneConfig config;
  config.units = stated.value_or(Units{});
  assign(users, config);
  scene.units = config.units;
  const bool gives_constant = find_assignment(users, "units.G") != nullptr;

  // The first release's dry run spelt out a file's units beside any G, and such scenes must still open.
  const bool repeats_file = gives_constant && files_have_units && config.units == *stated;
  if (given.count() > 0 && !repeats_file) {
    const std::optional<double> wanted = gives_constant       ? config.settings.gravity.constant
                                         : given.count() == 2 ? bare_constant_of_files(components)
                                                              : std::nullopt;
    const double constant = constant_with_given_units(wanted, given, files_have_units, scene);
    if (!gives_constant) require_galactic_where_needed(components, constant);
    scene.units.is_chosen = scene.has_units = true;
    return constant;
  }

  const double constant = gives_constant ? config.settings.gravity.constant
                                         : constant_of_components(components, has_preset(users), scene);
  if (!stated || (!files_have_units && !stated->fit(constant)))
    scene.units = Units::with_gravitational_constant(constant);
  scene.has_units = files_have_units || (constant != 0 && !scene.units.is_made_up());
  scene.units.is_chosen = scene.has_units;
  if (!stated) allow_for_h(components, scene);
  if (!scene.units.fit(constant)) {
    scene.notes.push_back(
        fmt::format("G = {:g} is not the {:g} of the file's units, which only label the results; to use "
                    "theirs, set units.G",
                    constant, scene.units.gravitational_constant()));
  }
  return constant;
}

}  // namespace starling::sim::detail
