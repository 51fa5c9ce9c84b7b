#include <fmt/format.h>
#include <strings.h>

#include <cmath>
#include <stdexcept>

#include "app/cli/announce.hpp"
#include "app/cli/job/ending.hpp"
#include "app/cli/job/film.hpp"
#include "app/cli/job/progress.hpp"
#include "app/cli/job/stop_signal.hpp"
#include "app/cli/loading.hpp"
#include "render/output/reel.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/scene/loading.hpp"
#include "sim/scene/replay/playback.hpp"

namespace starling::app {
namespace {

bool names_a_picture(const std::filesystem::path& path) {
  return strcasecmp(path.extension().c_str(), ".png") == 0;
}

void take_picture(sim::Scene& scene, const RenderOptions& options, sim::Device device) {
  const auto write = [&](const sim::Simulation& simulation, std::optional<double> redshift) {
    render::Photographer photographer(scene.picture, scene.units, options.size);
    render::write_png(photographer.take(simulation.view(), simulation.report().time, redshift), options.size,
                      options.path);
    print_notes(photographer.take_notes());
    fmt::print("t = {:.6g} in {}\n", simulation.report().time, options.path.string());
  };
  if (!options.end.until && !options.end.steps) {
    write(at_rest(scene, device), scene.redshift());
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
  write(playback.simulation(), std::nullopt);  // An expanding run knows its own.
}

void film_run(sim::Scene& scene, const RenderOptions& options, sim::Device device) {
  const sim::Limit limit = limit_of(scene, options.end);
  sim::Playback playback(scene.particles, scene.settings, scene.changes, device);
  const auto now = [&] { return playback.simulation().report(); };
  Film film(scene, options.path, options.size);
  Progress progress(now(), limit);
  film.add(playback.simulation().view(), now().time);
  const int frames = options.frames.value_or(300);
  for (int frame = 1; frame < frames && stop_signal() == 0; ++frame) {
    const double share = static_cast<double>(frame) / (frames - 1);
    const sim::Limit next =
        std::isfinite(limit.time)
            ? sim::Limit{.time = std::lerp(scene.particles.time, limit.time, share)}
            : sim::Limit{.steps = static_cast<std::uint64_t>(share * static_cast<double>(limit.steps)) -
                                  now().step};
    playback.advance(next, [&](const sim::StepReport& report) {
      progress.update(report);
      return stop_signal() == 0;
    });
    film.add(playback.simulation().view(), now().time);
  }
  progress.clear();
  fmt::print("{}\n", film.finish());
}

/// The frames are spread evenly: over the snapshots, or over the time if there are too few of those.
void film_snapshots(const sim::Scene& first, const std::vector<std::filesystem::path>& snapshots,
                    const SceneOptions& scene_options, const RenderOptions& options, sim::Device device) {
  const std::size_t last = snapshots.size() - 1;
  const std::size_t frames =
      options.frames && last > 0 ? static_cast<std::size_t>(*options.frames) : snapshots.size();
  const bool fills_in = frames > snapshots.size();
  if (options.frames && std::cmp_greater(*options.frames, snapshots.size())) {
    print_notes(
        {last == 0 ? "the run has only one snapshot, and so its movie has one frame"
                   : fmt::format(
                         "the run has only {} snapshots, so the frames between them are interpolated; render "
                         "its scene for exact ones",
                         snapshots.size())});
  }
  render::Reel reel(snapshots, sim::detail::parse_overrides(scene_options.overrides), device,
                    fills_in ? render::Reel::Moments::any : render::Reel::Moments::snapshots);
  const double end = fills_in ? reel.scene_at(last).particles.time : 0;
  Film film(first, options.path, options.size);
  for (std::size_t frame = 0; frame < frames && stop_signal() == 0; ++frame) {
    const std::size_t gaps = std::max<std::size_t>(frames - 1, 1);
    const std::size_t snapshot = frame * last / gaps;
    const render::Reel::Moment moment =
        fills_in ? reel.move_on_to_time(std::lerp(first.particles.time, end,
                                                  static_cast<double>(frame) / static_cast<double>(gaps)))
                 : reel.move_to(static_cast<double>(snapshot));
    film.add(moment.particles, moment.time, moment.redshift);
  }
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
  const bool runs = snapshots.empty() && (!is_picture || options.end.until || options.end.steps);
  sim::Scene scene = (runs ? load_scene_for : load_scene_to_show)(
      device.device,
      {.input = snapshots.empty() ? scene_options.input
                                  : (is_picture ? snapshots.back() : snapshots.front()).string(),
       .overrides = scene_options.overrides,
       .device = {}});
  sim::require_not_an_input(options.path, scene.sources);
  if (is_picture) {
    sim::require_place_for(options.path, options.overwrite);
    if (options.frames) print_notes({"a .png file is one picture, so --frames does not apply"});
    announce(scene, device);
    take_picture(scene, options, device.device);
    return 0;
  }

  render::Movie::require_place(options.path, options.overwrite);
  announce(scene, device);
  catch_stop_signals();
  if (snapshots.empty()) {
    film_run(scene, options, device.device);
  } else {
    film_snapshots(scene, snapshots, scene_options, options, device.device);
  }
  return stop_signal() == 0 ? 0 : 128 + stop_signal();
}

}  // namespace starling::app
