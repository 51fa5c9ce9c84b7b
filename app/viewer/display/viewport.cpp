#include "app/viewer/display/viewport.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace starling::app {

Viewport::Viewport(const Window& window, const SessionStatus& status,
                   const sim::detail::ParticleView& particles)
    : window_(window), renderer_(render::make_renderer(particles)) {
  take(status, particles);
#if STARLING_HAS_CUDA
  if (particles.device != sim::Device::gpu) return;
  try {
    interop_.emplace();
    route_ = "CUDA interop";
  } catch (const std::runtime_error& obstacle) {
    route_ = std::string("upload (") + obstacle.what() + ")";
  }
#endif
}

void Viewport::steer(const Input& input) {
  constexpr double zoom_per_notch = 1.15;
  const render::Camera before = camera_;
  if (input.orbit.right != 0 || input.orbit.down != 0) camera_.orbit(input.orbit.right, input.orbit.down);
  camera_.pan(input.pan.right, input.pan.down);
  camera_.zoom(std::pow(zoom_per_notch, input.scroll));
  if (camera_ != before) last_steered_ = Clock::now();
  if (input.click) click_ = input.click;
}

void Viewport::follow(Follow what) {
  followed_ = what;
  anchor_.reset();
}

void Viewport::take(const SessionStatus& status, const sim::detail::ParticleView& particles) {
  if (status.revision == revision_) return;
  held_ = renderer_->hold(particles);
  revision_ = status.revision;
  time_ = status.report.time;
  units_ = status.units;
  redshift_ = status.redshift;
  if (std::exchange(casts_, status.casts) != status.casts) {
    picked_.reset();
    renderer_->survey(held_);
  } else if (status.settings.sinks.radius > 0) {
    renderer_->survey(held_);
  }
  if (std::exchange(scenes_, status.scenes) != status.scenes) {
    settings = status.picture;
    camera_ = render::opening_camera(renderer_->subject(held_), area(), settings);
    follow(Follow::nothing);
  }
  if (picked_) picked_ = renderer_->find(held_, picked_->origin);
}

/// The camera jumps to what it follows at first, and then moves with it, so it can still be panned.
void Viewport::aim() {
  camera_.has_perspective = settings.perspective;
  if (std::exchange(wants_fit_, false)) camera_.fit(renderer_->subject(held_), area());
  if (const std::optional<Drag> click = std::exchange(click_, std::nullopt)) {
    const auto height = static_cast<double>(shown_.size.height);
    picked_ = renderer_->pick(held_, static_cast<float>(click->right * height),
                              static_cast<float>(click->down * height));
    if (followed_ == Follow::particle) anchor_.reset();
  }
  if (followed_ == Follow::particle && !picked_) follow(Follow::nothing);
  if (followed_ == Follow::nothing || (anchor_ && shown_.revision == revision_)) return;
  const sim::Vector3d now =
      picked_ && followed_ == Follow::particle ? picked_->position : renderer_->survey(held_).centre_of_mass;
  camera_.target = anchor_ ? camera_.target + (now - *anchor_) : now;
  anchor_ = now;
}

void Viewport::paint(bool needs_every_pixel) {
  constexpr double longest_moving_picture = 20;  // milliseconds
  aim();
  if (wants_sample && std::exchange(sampled_revision_, revision_) != revision_)
    sample_ = renderer_->sample(held_);
  begun_ = wanted_shot();
  // A CPU's time goes with the number of pixels, and a GPU's with that of particles.
  if (held_.device == sim::Device::cpu && !needs_every_pixel && seconds_since(last_steered_) < 0.2) {
    for (int halvings = 0; halvings < 2 && std::ldexp(milliseconds_, -2 * halvings) > longest_moving_picture;
         ++halvings)
      begun_.size = begun_.size.halved();
  }
  if (begun_ == shown_) return;
  painting_ = std::async(std::launch::async, [this, shot = begun_, full = wanted_shot().size] {
    const Clock::time_point start = Clock::now();
    const auto picture = renderer_->draw(held_, shot.camera, shot.size, shot.settings);
    return Painted{picture,
                   render::make_caption({time_, units_, shot.camera.pixel_length(full),
                                         renderer_->colour_scale(), shot.settings, redshift_},
                                        full),
                   1000 * seconds_since(start)};
  });
}

bool Viewport::finish_painting() {
  constexpr int patience = 12;  // milliseconds
  if (!is_painting() || painting_.wait_for(std::chrono::milliseconds(
                            milliseconds_ < patience ? patience : 0)) != std::future_status::ready)
    return false;
  Painted painted = painting_.get();
  shown_ = begun_;
  if (shown_.size == wanted_shot().size) milliseconds_ = painted.milliseconds;
  colour_scale_ = renderer_->colour_scale();
  caption_ = std::move(painted.caption);
  put_up(painted.picture);
  screen_.load_caption(caption_.pixels.data(), caption_.size);
  return true;
}

void Viewport::put_up(const render::Image<const render::Pixel>& picture) {
#if STARLING_HAS_CUDA
  if (interop_) {
    screen_.load(interop_->share(picture), picture.size);
    return;
  }
#endif
  screen_.load(held_.device == sim::Device::cpu ? picture.cells : renderer_->download().data(), picture.size);
}

/// A long step can hold up the GPU's next picture, so the last one follows pans and zooms meanwhile.
void Viewport::draw() {
  const render::Size size = area();
  const render::ScreenPoint centre = camera_.projection(size, 1)(shown_.camera.target);
  Placement placement;
  if (shown_.size.cells() > 0 && centre.magnification > 0 && shown_.camera != camera_) {
    placement = {(centre.x / static_cast<float>(size.width)) - 0.5F,
                 (centre.y / static_cast<float>(size.height)) - 0.5F,
                 static_cast<float>(shown_.camera.distance / camera_.distance)};
  }
  screen_.draw(window_.panel_pixels(), size, placement);
}

std::vector<render::Pixel> Viewport::download() {
  std::vector<render::Pixel> picture = renderer_->download();
  if (caption_.size.width == shown_.size.width) caption_.lay_over(picture);
  return picture;
}

render::Size Viewport::area() const {
  const render::Size pixels = window_.pixels();
  return {std::max(1, pixels.width - window_.panel_pixels()), std::max(1, pixels.height)};
}

Viewport::Shot Viewport::wanted_shot() const {
  // On a very large window, OpenGL stretches a CPU's smaller picture.
  constexpr Index most_cpu_pixels = 1920 * 1200;
  render::Size size = area();
  while (held_.device == sim::Device::cpu && size.cells() > most_cpu_pixels) size = size.halved();
  return {revision_, camera_, size, settings};
}

}  // namespace starling::app
