#include "app/viewer/panel/throw_tab.hpp"

#include "app/viewer/panel/widgets.hpp"

namespace starling::app {

void ThrowTab::show(const SessionStatus& status, const Viewport& viewport, Controls& controls) {
  const SceneScales scales = SceneScales::of(status, viewport);
  for (std::size_t i = 0; i < newcomers.size(); ++i) {
    const auto kind = static_cast<Newcomer::Kind>(i);
    const NewcomerWords& words = newcomers[i];
    if (ImGui::RadioButton(words.name, newcomer_ && newcomer_->kind == kind)) {
      const double height = viewport.rig.camera().height();
      newcomer_ = {kind, SceneScales::round(words.share_of_mass * scales.mass),
                   SceneScales::round(words.share_of_view * height)};
    }
    widgets::tooltip(words.help);
  }
  if (!newcomer_) {
    widgets::hint("Choose what to throw.");
    return;
  }
  sim::SceneConfig config;
  config.request.mass = newcomer_->mass;
  config.request.radius = newcomer_->radius;
  if (const widgets::Rows rows("newcomer"); rows) {
    for (const std::string name : {"mass", "radius"}) {
      sim::Parameter parameter = sim::detail::parameter_named("generate." + name);
      parameter.key = {};
      parameter.range.lowest = std::numeric_limits<double>::min();
      parameter.help = name == "mass" ? "Its whole mass."
                                      : "Its scale radius. For a black hole it is the sink radius, if the "
                                        "scene has none; a star has no use for it.";
      controls.show(parameter, 0, name, config);
    }
  }
  newcomer_->mass = config.request.mass;
  newcomer_->radius = config.request.radius;
  widgets::warning(controls.refusal());
  widgets::hint(
      "Press in the picture where it should start, drag the way that it should fly, and let go. A longer "
      "drag is faster.");
  if (!status.settings.gravity.is_mutual())
    widgets::hint("This scene has no gravity, so only a cloud will do anything.");
}

void ThrowTab::aim(const std::optional<Swipe>& swipe, Runner& runner, const Viewport& viewport) {
  constexpr double drag_of_usual_speed = 0.25;
  aim_.reset();
  if (!swipe || !newcomer_) return;
  const render::Camera& camera = viewport.rig.camera();
  const double half_width = 0.5 * viewport.area().width / viewport.area().height;
  const auto point_at = [&](const Drag& place) {
    return camera.point_at(place.right - half_width, place.down - 0.5);
  };
  Aim now{*newcomer_, point_at(swipe->to)};
  now.newcomer.position = point_at(swipe->from);
  now.newcomer.velocity = SceneScales::of(runner.status(), viewport).speed /
                          (drag_of_usual_speed * camera.height()) * (now.tip - now.newcomer.position);
  if (!swipe->is_over) {
    aim_ = now;
    return;
  }
  runner.ask([newcomer = now.newcomer](Session& session) { session.add(newcomer); });
  runner.set_playing(true);
}

}  // namespace starling::app
