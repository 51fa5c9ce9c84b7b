#include "app/viewer/panel/film_tab.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/viewer/panel/scales.hpp"
#include "app/viewer/panel/widgets.hpp"
#include "sim/scene/components/component.hpp"
#include "sim/scene/keys/picture_keys.hpp"
#include "sim/units/unit_names.hpp"

namespace starling::app {
namespace {

void show_followed(const SessionStatus& status, Viewport& viewport) {
  using sim::detail::Followed;
  std::vector<std::pair<Followed, std::string>> choices{
      {{}, "nothing"},
      {{Followed::Kind::densest_part}, "the densest part"},
      {{Followed::Kind::centre_of_mass}, "the centre of mass"}};
  const std::vector<std::string> names = sim::detail::component_names(status.scene->keys);
  const std::size_t components = std::max(names.size(), status.census.components.size());
  for (std::size_t i = 0; i < components && components > 1; ++i) {
    choices.emplace_back(Followed{Followed::Kind::component, i},
                         i < names.size() && !names[i].empty() ? names[i] : fmt::format("component {}", i));
  }
  for (const Trail& trail : viewport.trails().all())
    choices.emplace_back(Followed{Followed::Kind::particle, trail.id}, fmt::format("particle {}", trail.id));

  const Followed followed = viewport.rig.settings.follow;
  const auto chosen = std::ranges::find(choices, followed, &std::pair<Followed, std::string>::first);
  widgets::label("follow", widgets::Beside::frame);
  ImGui::SetNextItemWidth(-1);
  if (!ImGui::BeginCombo("##follow",
                         (chosen != choices.end() ? chosen->second : sim::detail::spell(followed)).c_str()))
    return;
  for (const auto& [choice, words] : choices) {
    if (ImGui::Selectable(words.c_str(), choice == followed)) viewport.rig.follow(choice);
  }
  ImGui::EndCombo();
}

void show_camera(const SessionStatus& status, Viewport& viewport, Controls& controls) {
  const widgets::Rows rows("camera");
  if (!rows) return;
  show_followed(status, viewport);
  const render::View view = viewport.rig.view();
  sim::SceneConfig config;
  sim::PictureSettings& picture = config.picture;
  picture.centre = view.centre;
  picture.width = view.width;
  picture.tilt = view.tilt;
  picture.azimuth = view.azimuth;
  bool is_changed = false;
  for (const std::string name : {"width", "centre", "tilt", "azimuth"})
    is_changed |=
        controls.show_all(sim::detail::parameter_named("picture." + name), name, config, view.width / 4);
  if (is_changed && picture.width > 0)
    viewport.rig.set_view({picture.centre, picture.width, picture.tilt, picture.azimuth});
}

void show_key_frames(const SessionStatus& status, Rig& rig) {
  std::vector<sim::detail::KeyFrame>& frames = rig.settings.key_frames;
  if (ImGui::Button("Add this view")) rig.add_key_frame(status.time);
  widgets::tooltip("The camera will have the present view at the present time.");
  if (frames.empty()) {
    widgets::hint("Add a view, move on in time, aim again and add another. The camera glides between them.");
    return;
  }
  ImGui::SameLine();
  ImGui::Checkbox("on the path", &rig.is_on_path);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const widgets::Scope scope(std::to_string(i));
    const bool is_removed = ImGui::SmallButton("remove");
    ImGui::SameLine();
    if (ImGui::SmallButton("look")) rig.set_view(render::view_at(frames[i].time, rig.view(), frames));
    ImGui::SameLine();
    ImGui::Text("at %s", status.in_words(frames[i].time, 4).c_str());
    if (is_removed) frames.erase(frames.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace

double FilmTab::interval(const SessionStatus& status) const {
  constexpr double frames_of_scene = 600;
  if (interval_ && scenes_ == status.scenes) return *interval_;
  const sim::Scene& scene = *status.scene;
  const double duration = status.is_finished_run && scene.output.interval > 0
                              ? scene.output.interval * status.span.last
                              : scene.end_time.value_or(0) - scene.particles.time;
  if (duration > 0) return SceneScales::round(duration / frames_of_scene);
  // With no end, the scene is taken for a few thousand steps.
  return SceneScales::round(4 * status.usual_step);
}

void FilmTab::show_size(const Viewport& viewport) {
  const auto in_words = [](render::Size size) {
    return size.cells() > 0 ? fmt::format("{} x {}", size.width, size.height) : "as the picture";
  };
  widgets::label("size", widgets::Beside::frame);
  ImGui::SetNextItemWidth(-1);
  if (ImGui::BeginCombo("##size", in_words(size_).c_str())) {
    for (const render::Size usual : {render::Size{}, {1280, 720}, {1920, 1080}, {3840, 2160}, {1080, 1080}}) {
      if (ImGui::Selectable(in_words(usual).c_str(), usual == size_)) size_ = usual;
    }
    ImGui::EndCombo();
  }
  constexpr int longest_side = 8192;
  std::array sides{size(viewport).width, size(viewport).height};
  widgets::label("pixels", widgets::Beside::frame);
  ImGui::SetNextItemWidth(-1);
  if (ImGui::InputInt2("##sides", sides.data()))
    size_ = {std::clamp(sides[0], 1, longest_side), std::clamp(sides[1], 1, longest_side)};
}

void FilmTab::show(const SessionStatus& status, Viewport& viewport, Controls& controls, bool sets_pace) {
  if (widgets::section("Camera")) show_camera(status, viewport, controls);
  if (widgets::section("Key frames")) show_key_frames(status, viewport.rig);
  if (!widgets::section("Pictures and recordings")) return;
  ImGui::BeginDisabled(status.is_filming);
  if (const widgets::Rows rows("recording"); rows) {
    show_size(viewport);
    sim::Parameter pace = sim::detail::parameter_named("output.interval");
    pace.key = {};
    if (status.redshift) pace.unit = {};  // It is in the scale factor.
    pace.help = "The scene's time from one frame to the next. A video has 30 a second.";
    sim::SceneConfig config;
    config.output.interval = interval(status);
    if (sets_pace && controls.show(pace, 0, "time a frame", config) && config.output.interval > 0) {
      interval_ = config.output.interval;
      scenes_ = status.scenes;
    }
  }
  ImGui::EndDisabled();
  widgets::warning(controls.refusal());
}

}  // namespace starling::app
