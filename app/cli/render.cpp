#include <fmt/format.h>
#include <strings.h>

#include <cmath>
#include <stdexcept>

#include "app/cli/announce.hpp"
#include "app/cli/film.hpp"
#include "app/cli/loading.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/schedule.hpp"
#include "app/cli/stop_signal.hpp"

#include "sim/io/whole_file.hpp"
#include "sim/scene/playback.hpp"

namespace starling::app {
namespace {

bool names_a_picture(const std::filesystem::path& path) {
  return strcasecmp(path.extension().c_str(), ".png") == 0;
}

void take_picture(const sim::Scene& scene, const RenderOptions& options, sim::Device device) {
  const auto write = [&](const sim::Simulation& simulation) {
    render::write_png(render::Photographer(scene.picture, scene.units, options.size)
                          .take(simulation.view(), simulation.report().time),
                      options.size, options.path);
    fmt::print("t = {:.6g} in {}\n", simulation.report().time, options.path.string());
  };
  if (!options.end.until && !options.end.steps) {
    write(at_rest(scene, device));
    return;
  }
  const sim::Limit limit = limit_of(scene, options.end);
  sim::Playback playback(scene.particles, scene.settings, scene.changes, device);
  Progress progress(playback.simulation().report(), limit);
  playback.advance(limit, [&](const sim::StepReport& report) {
    progress.update(report);
    return true;
  });
  progress.clear();
  write(playback.simulation());
}

void film_run(const sim::Scene& scene, const RenderOptions& options, sim::Device device) {
  const sim::Limit limit = limit_of(scene, options.end);
  sim::Playback playback(scene.particles, scene.settings, scene.changes, device);
  const auto now = [&] { return playback.simulation().report(); };
  Film film(scene, options.path, options.size);
  Progress progress(now(), limit);
  film.add(playback.simulation());
  for (int frame = 1; frame < options.frames && stop_signal() == 0; ++frame) {
    const double share = static_cast<double>(frame) / (options.frames - 1);
    const sim::Limit next =
        std::isfinite(limit.time)
            ? sim::Limit{.time = std::lerp(scene.particles.time, limit.time, share)}
            : sim::Limit{.steps = static_cast<std::uint64_t>(share * static_cast<double>(limit.steps)) -
                                  now().step};
    playback.advance(next, [&](const sim::StepReport& report) {
      progress.update(report);
      return stop_signal() == 0;
    });
    film.add(playback.simulation());
  }
  progress.clear();
  fmt::print("{}\n", film.finish());
}

}  // namespace

int render_pictures(const SceneOptions& scene_options, const RenderOptions& options) {
  const sim::DeviceChoice device = sim::choose_device(scene_options.device);
  const std::vector<std::filesystem::path> snapshots = sim::snapshots_named_by(scene_options.input);
  const bool is_picture = names_a_picture(options.path);
  if (!snapshots.empty() && (options.end.until || options.end.steps)) {
    throw std::runtime_error(scene_options.input + " is a finished run, so --until and --steps do not apply");
  }
  const sim::Scene scene = load_scene_for(
      device.device,
      {.input = snapshots.empty() ? scene_options.input
                                  : (is_picture ? snapshots.back() : snapshots.front()).string(),
       .overrides = scene_options.overrides,
       .device = {}});
  sim::require_not_an_input(options.path, scene.sources);
  if (is_picture) {
    if (!options.overwrite && std::filesystem::exists(options.path))
      throw std::runtime_error(options.path.string() + ": exists; choose another name, or add --overwrite");
    if (!std::filesystem::is_directory(std::filesystem::absolute(options.path).parent_path()))
      throw std::runtime_error(options.path.string() + ": its folder does not exist");
    announce(scene, device);
    take_picture(scene, options, device.device);
    return 0;
  }

  require_free_for_movie(options.path, options.overwrite);
  announce(scene, device);
  catch_stop_signals();
  if (snapshots.empty()) {
    film_run(scene, options, device.device);
  } else {
    Film film(scene, options.path, options.size);
    for (auto snapshot = snapshots.begin(); snapshot != snapshots.end() && stop_signal() == 0; ++snapshot) {
      film.add(at_rest(sim::load_scene(snapshot->string(), scene_options.overrides), device.device));
    }
    fmt::print("{}\n", film.finish());
  }
  return stop_signal() == 0 ? 0 : 128 + stop_signal();
}

}  // namespace starling::app
