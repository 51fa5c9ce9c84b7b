#include "app/viewer/session/saved_run.hpp"

#include "sim/io/storage/whole_file.hpp"
#include "sim/scene/keys/picture_keys.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/replay/changes.hpp"

namespace starling::app {

std::filesystem::path save_scene(const std::filesystem::path& folder, sim::Scene scene,
                                 const sim::PictureSettings& picture) {
  sim::SceneKeys usual = sim::detail::picture_keys({});
  sim::SceneKeys own = sim::detail::picture_keys(scene.picture);  // which a snapshot would bring again
  std::erase_if(scene.keys, [](const sim::detail::Assignment& key) {
    const std::string_view name = sim::detail::parameter_of(key).key;
    return name.starts_with("picture.") || name.starts_with("keyframe.");
  });
  for (const auto& [key, numbers] : sim::detail::picture_keys(picture)) {
    if (numbers != usual[key] || numbers != own[key])
      scene.keys.push_back(sim::detail::stored_assignment(key, numbers, "the viewer"));
  }
  std::filesystem::create_directories(folder);
  const std::filesystem::path file = folder / "scene.toml";
  sim::write_whole_stream(file,
                          [&](std::ostream& text) { text << sim::scene_text(scene.keys, scene.changes); });
  return file;
}

std::filesystem::path save_run(const std::filesystem::path& folder, sim::Scene scene,
                               const sim::PictureSettings& picture, const sim::Simulation& simulation,
                               std::span<const sim::Change> journal) {
  const std::uint64_t step = simulation.report().step;
  scene.changes.assign(journal.begin(), journal.end());
  sim::Scene now = scene;
  now.settings = simulation.settings();
  now.picture = picture;
  now.changes.clear();
  std::filesystem::create_directories(folder);
  sim::write_snapshot(folder / "final.hdf5", simulation.snapshot(), sim::snapshot_labels(now, step));

  // A snapshot time would shorten a step, which the viewer did not.
  scene.keys.push_back({"output.interval", std::vector{0.0}, "the viewer"});
  scene.keys.push_back({"time.steps", std::vector{static_cast<double>(step)}, "the viewer"});
  return save_scene(folder, std::move(scene), picture);
}

}  // namespace starling::app
