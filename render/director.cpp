#include "render/director.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/trigonometric.hpp>

namespace starling::render {
namespace {

using sim::Vector3d;
using Kind = sim::detail::Followed::Kind;

/// Zooming at an even pace is even in the logarithm of the width.
using Coordinates = std::array<double, 6>;

double aspect_of(Size size) { return static_cast<double>(size.width) / size.height; }

/// A harmonic mean of the slopes on either side keeps a cubic monotonic (Fritsch & Butland 1984).
double slope_at(std::size_t key, std::size_t part, std::span<const sim::detail::KeyFrame> frames,
                std::span<const Coordinates> points) {
  if (key == 0 || key + 1 == frames.size()) return 0;
  const double before = frames[key].time - frames[key - 1].time;
  const double after = frames[key + 1].time - frames[key].time;
  const double arriving = (points[key][part] - points[key - 1][part]) / before;
  const double leaving = (points[key + 1][part] - points[key][part]) / after;
  if (arriving * leaving <= 0) return 0;
  return 3 * (before + after) / ((2 * after + before) / arriving + (after + 2 * before) / leaving);
}

Region region_of(const sim::detail::Followed& followed) {
  return {.component = followed.kind == Kind::component ? followed.number : Region::any_component};
}

std::vector<Speck> sample_of(Renderer& renderer, const sim::detail::ParticleView& particles,
                             const Region& region, const Weight& whole) {
  return renderer.sample_by_mass(particles, region, whole.mass / usual_specks);
}

/// Massless tracers have a centre too.
std::pair<Region, Weight> weigh_whole(Renderer& renderer, const sim::detail::ParticleView& particles,
                                      const sim::detail::Followed& followed) {
  Region region = region_of(followed);
  const Weight whole = renderer.weigh(particles, region);
  if (whole.mass > 0) return {region, whole};
  region.counts_particles = true;
  return {region, renderer.weigh(particles, region)};
}

}  // namespace

View View::of(const Camera& camera, const Vector3d& anchor, Size size) {
  return {camera.target - anchor, camera.pixel_length(size) * size.width, glm::degrees(camera.tilt),
          glm::degrees(camera.azimuth)};
}

Camera View::camera(const Vector3d& anchor, Size size, const sim::PictureSettings& settings) const {
  return {.target = anchor + centre,
          .distance = width / (Camera::field_height * aspect_of(size)),
          .azimuth = glm::radians(azimuth),
          .tilt = glm::radians(tilt),
          .has_perspective = settings.perspective,
          .centres_box = settings.follow.kind != Kind::nothing};
}

View view_at(double time, const View& first, std::span<const sim::detail::KeyFrame> frames) {
  if (frames.empty()) return first;
  std::vector<Coordinates> points;
  View view = first;
  for (const sim::detail::KeyFrame& frame : frames) {
    view = {frame.centre.value_or(view.centre), frame.width.value_or(view.width),
            frame.tilt.value_or(view.tilt), frame.azimuth.value_or(view.azimuth)};
    points.push_back(
        {view.centre.x, view.centre.y, view.centre.z, std::log(view.width), view.tilt, view.azimuth});
  }
  const auto next = static_cast<std::size_t>(
      std::ranges::upper_bound(frames, time, {}, &sim::detail::KeyFrame::time) - frames.begin());
  Coordinates now = points[std::max<std::size_t>(next, 1) - 1];
  for (std::size_t part = 0; part < now.size() && next > 0 && next < frames.size(); ++part) {
    const double duration = frames[next].time - frames[next - 1].time;
    const double share = (time - frames[next - 1].time) / duration;
    const double rise = points[next][part] - now[part];
    const double early = (duration * slope_at(next - 1, part, frames, points)) - rise;
    const double late = (duration * slope_at(next, part, frames, points)) - rise;
    now[part] += share * (rise + (1 - share) * ((1 - share) * early - share * late));
  }
  return {{now[0], now[1], now[2]}, std::exp(now[3]), now[4], now[5]};
}

std::optional<Vector3d> Tracker::find(Renderer& renderer, const sim::detail::ParticleView& particles,
                                      const sim::detail::Followed& followed) {
  if (followed.kind == Kind::nothing) return std::nullopt;
  if (followed.kind == Kind::particle) {
    const std::optional<ParticleFacts> particle = renderer.find(particles, followed.number);
    return particle ? std::optional(particle->position) : std::nullopt;
  }
  const auto [region, whole] = weigh_whole(renderer, particles, followed);
  if (!(whole.mass > 0)) return std::nullopt;
  return particles.units.length * (followed.kind == Kind::centre_of_mass
                                       ? whole.shift()
                                       : densest_part(renderer, particles, region, whole));
}

/// A sample finds the peak, and all the particles then give its place, by mean shift (Fukunaga & Hostetler
/// 1975).
Vector3d Tracker::densest_part(Renderer& renderer, const sim::detail::ParticleView& particles,
                               const Region& region, const Weight& whole) {
  constexpr std::size_t candidates = 48;
  constexpr std::size_t remembered = 16;
  constexpr double loyalty = 8;
  const std::vector<Speck> sample = sample_of(renderer, particles, region, whole);
  const std::size_t neighbours = std::min<std::size_t>(sample.size(), (sample.size() / 16) + 2);
  std::vector<std::pair<double, const Speck*>> near(sample.size());
  const auto sort_around = [&](const Vector3d& place, std::size_t count) {
    for (std::size_t i = 0; i < sample.size(); ++i)
      near[i] = {length(particles.box.nearest(sample[i].position - place)), &sample[i]};
    std::ranges::nth_element(near, near.begin() + static_cast<std::ptrdiff_t>(count) - 1);
    return std::span(near).first(count);
  };

  Region around = region;
  double highest = -1;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const bool was_core = std::ranges::count(core, sample[i].id) > 0;
    if (!was_core && i % (sample.size() / candidates + 1) != 0 && sample[i].mass < whole.mass / 20) continue;
    const auto nearest = sort_around(sample[i].position, neighbours);
    double mass = 0;
    for (const auto& [distance, speck] : nearest) mass += speck->mass;
    const double density = (was_core ? loyalty : 1) * mass / std::pow(nearest.back().first, 3);
    if (!(density > highest)) continue;
    highest = density;
    around.centre = sample[i].position;
    around.radius = 2 * nearest.back().first;
  }
  if (sample.empty()) return whole.shift();

  // The shifts shrink by a steady factor, so two of them tell where they would end.
  for (int round = 0; round < 3 && around.radius > 0; ++round) {
    const Vector3d first = renderer.weigh(particles, around).shift();
    around.centre = particles.box.wrapped(around.centre + first);
    const Vector3d second = renderer.weigh(particles, around).shift();
    const double factor =
        dot(first, first) > 0 ? std::clamp(dot(first, second) / dot(first, first), 0.0, 0.9) : 0;
    around.centre = particles.box.wrapped(around.centre + 1 / (1 - factor) * second);
  }
  core.clear();
  for (const auto& [distance, speck] :
       sort_around(around.centre, std::min(remembered, neighbours - (neighbours > 1 ? 1 : 0))))
    core.push_back(speck->id);
  return around.centre;
}

View opening_view(Renderer& renderer, const sim::detail::ParticleView& particles, Size size,
                  const sim::PictureSettings& settings, const std::optional<Vector3d>& anchor) {
  std::vector<Vector3d> subject = renderer.subject(particles);
  if (anchor && settings.follow.kind == Kind::component) {
    const auto [region, whole] = weigh_whole(renderer, particles, settings.follow);
    const std::vector<Speck> sample = sample_of(renderer, particles, region, whole);
    // A few bodies have no size of their own.
    if (constexpr std::size_t fewest = 10; sample.size() >= fewest) {
      subject.clear();
      const Vector3d centre = 1 / particles.units.length * *anchor;
      for (const Speck& speck : sample)
        subject.push_back(particles.units.length * particles.box.nearest(speck.position - centre));
    }
  }
  View view = View::of(opening_camera(subject, size, settings), {}, size);
  if (settings.has_centre || anchor) view.centre = settings.centre;
  if (settings.width > 0) view.width = settings.width / settings.zoom;
  view.azimuth = settings.azimuth;
  view.tilt = settings.tilt;
  return view;
}

}  // namespace starling::render
