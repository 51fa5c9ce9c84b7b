#include "app/viewer/display/viewport.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace starling::app {

void Viewport::steer(const Input& input) {
  if (rig.steer(input)) last_steered_ = Clock::now();
  if (input.click) click_ = input.click;
}

void Viewport::take(const SessionStatus& status, const sim::detail::ParticleView& particles) {
  if (status.revision == revision_) return;
  if (!copy_) copy_ = render::make_particle_copy(particles.device);
  held_ = copy_->hold(particles);
  revision_ = status.revision;
  occasion_ = {status.time, status.scene->units, status.redshift};
  box_ = sim::detail::PeriodicBox::from(status.settings.box);
  haloes.hear(status, particles.device);
  if (!renderer_) renderer_ = render::make_renderer(held_);
  const bool changes_types = status.settings.sinks.radius > 0 || held_.formation_time != nullptr;
  if (std::exchange(casts_, status.casts) != status.casts || changes_types) renderer_->survey(held_);
  const bool is_new_edition = std::exchange(editions_, status.editions) != status.editions;
  if (std::exchange(scenes_, status.scenes) != status.scenes) {
    rig.open(status.scene->picture);
    trails_ = {};
  } else if (is_new_edition) {
    rig.fit_if_resized();
  }
  trails_.extend(*renderer_, held_, status.time);
}

void Viewport::paint() {
  constexpr double longest_moving_picture = 12;  // milliseconds
  constexpr double seconds_between_samples = 0.1;
  if (!renderer_) return;
  if (const std::optional<Drag> click = std::exchange(click_, std::nullopt)) {
    const auto height = static_cast<double>(shown_.size.height);
    trails_.pick(renderer_->pick(held_, static_cast<float>(click->right * height),
                                 static_cast<float>(click->down * height)),
                 occasion_.time);
  }
  rig.aim(*renderer_, held_, revision_, occasion_.time, area());
  if (wants_sample && sampled_revision_ != revision_ &&
      seconds_since(last_sampled_) > seconds_between_samples) {
    sample_ = renderer_->sample(held_);
    sampled_revision_ = revision_;
    last_sampled_ = Clock::now();
  }
  begun_ = wanted_shot();
  // A CPU's time goes with the number of pixels, and a GPU's with that of particles.
  if (held_.device == sim::Device::cpu && seconds_since(last_steered_) < 0.2) {
    for (int halvings = 0; halvings < 2 && std::ldexp(milliseconds_, -2 * halvings) > longest_moving_picture;
         ++halvings)
      begun_.size = begun_.size.halved();
  }
  if (const std::string fault = haloes.collect(); !fault.empty()) messages_.push_back(fault);
  if (begun_ == shown_ && orders_.empty() && messages_.empty() && !haloes.is_due()) return;
  painting_ = std::async(std::launch::async, &Viewport::draw, this, begun_, wanted_shot().size,
                         std::exchange(orders_, {}), rig, haloes.is_due());
}

Viewport::Painted Viewport::draw(const Shot& shot, render::Size full, const Orders& orders, const Rig& aimed,
                                 bool seeks_haloes) {
  const Clock::time_point start = Clock::now();
  Painted painted{renderer_->draw(held_, shot.camera, shot.size, shot.settings),
                  render::make_caption({occasion_.time, occasion_.units, shot.camera.pixel_length(full),
                                        renderer_->colour_scale(), shot.settings, occasion_.redshift},
                                       full),
                  1000 * seconds_since(start), renderer_->seen() == 0};
  for (const auto& [size, deliver] : orders) {
    try {
      if (!orders_renderer_) orders_renderer_ = render::make_renderer(held_);
      orders_renderer_->survey(held_);
      painted.messages.push_back(deliver(render::photograph(*orders_renderer_, held_, aimed.camera_for(size),
                                                            size, shot.settings, occasion_)));
    } catch (const std::exception& fault) {  // a large picture may not fit
      orders_renderer_.reset();
      painted.messages.emplace_back(fault.what());
    }
  }
  if (seeks_haloes) painted.matter = copy_->matter_on_host(held_);
  return painted;
}

bool Viewport::finish_painting() {
  constexpr int patience = 12;  // milliseconds
  if (!is_painting() || painting_.wait_for(std::chrono::milliseconds(
                            milliseconds_ < patience ? patience : 0)) != std::future_status::ready)
    return false;
  Painted painted = painting_.get();
  if (painted.matter) haloes.seek(std::move(*painted.matter));
  shown_ = begun_;
  if (shown_.size == wanted_shot().size) milliseconds_ = painted.milliseconds;
  colour_scale_ = renderer_->colour_scale();
  shows_nothing_ = painted.is_empty;
  std::ranges::copy(painted.messages, std::back_inserter(messages_));
  surface_.load(*renderer_, painted.picture, painted.caption);
  return true;
}

Placement Viewport::placement() const {
  const render::Size size = area();
  const render::Camera& camera = rig.camera();
  const render::ScreenPoint centre = camera.projection(size, 1)(shown_.camera.target);
  // A camera that follows something has particles that move with it, so only the user's steering counts.
  if (shown_.size.cells() == 0 || centre.magnification == 0 || shown_.camera == camera ||
      seconds_since(last_steered_) > 1 || (shown_.revision != revision_ && camera.centres_box))
    return {};
  return {(centre.x / static_cast<float>(size.width)) - 0.5F,
          (centre.y / static_cast<float>(size.height)) - 0.5F,
          static_cast<float>(shown_.camera.distance / camera.distance)};
}

Viewport::Shot Viewport::wanted_shot() const {
  // On a very large surface, a CPU's smaller picture is stretched.
  constexpr Index most_cpu_pixels = 1920 * 1200;
  render::Size size = area();
  while (held_.device == sim::Device::cpu && size.cells() > most_cpu_pixels) size = size.halved();
  return {revision_, rig.camera(), size, rig.settings};
}

}  // namespace starling::app
