#include <fmt/format.h>

#include <stdexcept>

#include "app/cli/announce.hpp"
#include "app/cli/loading.hpp"
#include "sim/io/export.hpp"
#include "sim/io/whole_file.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/scene/labels.hpp"

namespace starling::app {
namespace {

/// yt and SPLASH show no gas without them.
void find_densities(sim::Scene& scene, std::optional<sim::Device> device) {
  sim::Particles found = at_rest(scene, sim::choose_device(device).device).snapshot();
  scene.particles.density = std::move(found.density);
  scene.particles.smoothing_length = std::move(found.smoothing_length);
}

}  // namespace

void convert(const SceneOptions& scene_options, const ConvertOptions& options) {
  const sim::ExportFormat& format = sim::export_format_for(options.path, options.format);
  sim::Scene scene = sim::load_scene(scene_options.input, scene_options.overrides);
  sim::require_not_an_input(options.path, scene.sources);
  if (!options.overwrite && std::filesystem::exists(options.path)) {
    throw std::runtime_error(options.path.string() + ": exists; choose another name, or add --overwrite");
  }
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
