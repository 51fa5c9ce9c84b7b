#include "app/viewer/display/rig.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace starling::app {

bool Rig::steer(const Input& input) {
  constexpr double zoom_per_notch = 1.15;
  const render::Camera before = camera_;
  if (input.orbit.right != 0 || input.orbit.down != 0) camera_.orbit(input.orbit.right, input.orbit.down);
  camera_.pan(input.pan.right, input.pan.down);
  camera_.zoom(std::pow(zoom_per_notch, input.scroll));
  is_on_path = is_on_path && camera_ == before;
  return camera_ != before;
}

void Rig::follow(const sim::detail::Followed& followed) {
  settings.follow = followed;
  tracker_ = {};
  tracked_revision_.reset();
  wants_jump_ = true;
  if (followed == sim::detail::Followed{}) anchor_ = {};
}

void Rig::open(const sim::PictureSettings& picture) {
  settings = picture;
  follow(picture.follow);
  wants_opening_ = true;
  is_on_path = !picture.key_frames.empty();
}

void Rig::set_view(const render::View& view) {
  camera_ = view.camera(anchor_, area_, settings);
  is_on_path = false;
}

void Rig::aim(render::Renderer& renderer, const sim::detail::ParticleView& particles, std::uint64_t revision,
              double time, render::Size area) {
  area_ = area;
  std::optional<sim::Vector3d> found;
  if (std::exchange(tracked_revision_, revision) != revision)
    found = tracker_.find(renderer, particles, settings.follow);
  if (found) {
    camera_.target = std::exchange(wants_jump_, false) ? *found : camera_.target + (*found - anchor_);
    anchor_ = *found;
  }

  const bool is_opening = std::exchange(wants_opening_, false);
  if (is_opening) {
    first_view_ = render::opening_view(renderer, particles, area, settings, found);
    camera_ = first_view_.camera(anchor_, area, settings);
  }
  camera_.has_perspective = settings.perspective;
  camera_.centres_box = settings.follow != sim::detail::Followed{};
  if (is_opening || wants_fit_ || may_want_fit_) {
    render::Camera fitted = camera_;
    fitted.fit(renderer.subject(particles), area);
    const bool is_resized = std::abs(std::log(fitted.distance / fitted_distance_)) > 0.25;
    if (is_opening) {
      fitted_distance_ = fitted.distance;
    } else if (wants_fit_ || (is_resized && !is_on_path)) {
      fitted_distance_ = fitted.distance;
      camera_ = fitted;
      is_on_path = false;
    }
    wants_fit_ = may_want_fit_ = false;
  }
  is_on_path = is_on_path && !settings.key_frames.empty();
  if (is_on_path)
    camera_ = render::view_at(time, first_view_, settings.key_frames).camera(anchor_, area, settings);
  aimed_with_ = settings;
}

void Rig::add_key_frame(double time) {
  std::vector<sim::detail::KeyFrame>& frames = settings.key_frames;
  render::View now = view();
  // The shorter way round from where the path would be.
  const double expected = frames.empty() ? now.azimuth : render::view_at(time, first_view_, frames).azimuth;
  now.azimuth = expected + std::remainder(now.azimuth - expected, 360);
  std::erase_if(frames, [&](const sim::detail::KeyFrame& frame) { return frame.time == time; });
  frames.insert(std::ranges::upper_bound(frames, time, {}, &sim::detail::KeyFrame::time),
                {time, now.centre, now.width, std::clamp(now.tilt, 0.0, 180.0), now.azimuth});
}

sim::PictureSettings Rig::settings_with_view() const {
  // Key frames take what they leave out from the first view.
  const render::View now = settings.key_frames.empty() ? view() : first_view_;
  sim::PictureSettings picture = settings;
  picture.has_centre = true;
  picture.centre = now.centre;
  picture.width = now.width;
  picture.tilt = std::clamp(now.tilt, 0.0, 180.0);
  picture.azimuth = std::remainder(now.azimuth, 360);
  picture.zoom = 1;
  return picture;
}

}  // namespace starling::app
