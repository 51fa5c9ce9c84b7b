#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "app/cli/announce.hpp"
#include "app/cli/loading.hpp"
#include "sim/io/export.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/scene/labels.hpp"

namespace starling::app {
namespace {

/// yt and SPLASH show no gas without them.
void find_densities(sim::Scene& scene, std::optional<sim::Device> device) {
  sim::Particles found = at_rest(scene, sim::choose_device(device).device).snapshot();
  scene.particles.density = std::move(found.density);
  scene.particles.smoothing_length = std::move(found.smoothing_length);
  scene.particles.extra.insert(found.extra.extract("temperature"));
}

void absorb_constant(sim::Scene& scene) {
  const double constant = std::exchange(scene.settings.gravity.constant, 1);
  if (constant == 0 || scene.settings.external.has_wells() || scene.settings.sinks.radius > 0 ||
      scene.settings.gas.eos == sim::EquationOfState::barotropic ||
      scene.settings.gas.eos == sim::EquationOfState::materials) {
    throw std::runtime_error("--unit-gravity needs a G above 0, and no setting that is a mass or a density");
  }
  for (double& mass : scene.particles.mass) mass *= constant;
  scene.units.mass /= constant;
  scene.settings.units.mass /= constant;
  scene.notes.push_back(fmt::format("the masses are multiplied by {:g}, so that G = 1 and the units are {}",
                                    constant, scene.units.describe()));
}

}  // namespace

void convert(const SceneOptions& scene_options, const ConvertOptions& options) {
  const sim::ExportFormat& format = sim::export_format_for(options.path, options.format);
  sim::Scene scene =
      sim::load_scene(scene_options.input, scene_options.overrides,
                      {.only_to_show = true, .device = scene_options.device, .tell = tell_of_wait});
  sim::require_not_an_input(options.path, scene.sources);
  sim::require_place_for(options.path, options.overwrite);
  if (options.unit_gravity) absorb_constant(scene);
  if (!scene.cosmology && !scene.why_it_cannot_run.empty())
    scene.notes.push_back(scene.why_it_cannot_run + "; the output does not say so");
  const auto box = sim::detail::PeriodicBox::from(scene.settings.box);
  for (sim::Vector3d& position : scene.particles.position) position = box.wrapped(position);
  if (!scene.particles.internal_energy.empty()) find_densities(scene, scene_options.device);

  const std::vector<std::string> losses =
      format.write({options.path, scene.particles, sim::snapshot_labels(scene), options.in_double});
  print_notes(scene.notes);
  print_notes(losses);
  fmt::print("{} particles in {} ({})\n", scene.particles.size(), options.path.string(), format.name);
}

}  // namespace starling::app
