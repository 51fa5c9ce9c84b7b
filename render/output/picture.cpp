#include "render/output/picture.hpp"

#include <fmt/format.h>
#include <png.h>

#include <cerrno>
#include <system_error>

#include "sim/io/storage/whole_file.hpp"
#include "sim/scene/keys/picture_keys.hpp"

namespace starling::render {

void write_png(std::span<const Pixel> pixels, Size size, const std::filesystem::path& path) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(size.width);
  image.height = static_cast<png_uint_32>(size.height);
  image.format = PNG_FORMAT_RGBA;
  image.flags = PNG_IMAGE_FLAG_FAST;
  sim::write_whole_file(path, [&](const std::filesystem::path& unfinished) {
    errno = EIO;  // unless a call knows better
    if (png_image_write_to_file(&image, unfinished.c_str(), 0, pixels.data(), 0, nullptr) == 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the picture");
  });
}

std::vector<Pixel> photograph(Renderer& renderer, const sim::detail::ParticleView& particles,
                              const Camera& camera, Size size, const sim::PictureSettings& settings,
                              const Occasion& occasion) {
  renderer.draw(particles, camera, size, settings);
  std::vector<Pixel> picture = renderer.download();
  make_caption({occasion.time, occasion.units, camera.pixel_length(size), renderer.colour_scale(), settings,
                occasion.redshift},
               size)
      .lay_over(picture);
  return picture;
}

std::vector<Pixel> Photographer::take(const sim::detail::ParticleView& particles, double time,
                                      std::optional<double> redshift) {
  if (particles.units.scale_factor > 0 && !redshift) redshift = (1 / time) - 1;
  if (renderer_) {
    renderer_->survey(particles);
  } else {
    renderer_ = make_renderer(particles);
  }
  const std::optional<sim::Vector3d> found = tracker_.find(*renderer_, particles, settings_.follow);
  if (!first_view_) first_view_ = opening_view(*renderer_, particles, size_, settings_, found);
  anchor_ = found.value_or(anchor_);
  const Camera camera = view_at(time, *first_view_, settings_.key_frames).camera(anchor_, size_, settings_);
  std::vector<Pixel> picture =
      photograph(*renderer_, particles, camera, size_, settings_, {time, units_, redshift});
  look_for_faults(time, !found && settings_.follow != sim::detail::Followed{});
  return picture;
}

void Photographer::look_for_faults(double time, bool has_lost_track) {
  if (has_lost_track && !std::exchange(has_told_of_loss_, true)) {
    notes_.push_back(fmt::format(
        "at t = {:.6g} there is nothing for picture.follow = {} to follow, so the camera stands still", time,
        spell(settings_.follow)));
  }
  // What leaves a view often leaves a few stragglers behind. Key frames may close in on those on purpose.
  const double seen = renderer_->seen();
  most_seen_ = std::max(most_seen_, seen);
  const bool is_empty = seen == 0 || (settings_.key_frames.empty() && seen < 0.01 * most_seen_);
  if (is_empty && !std::exchange(has_told_of_emptiness_, true)) {
    notes_.push_back(
        fmt::format("the picture at t = {:.6g} has {} in it; aim the camera with picture.follow, "
                    "picture.centre or picture.width",
                    time, seen == 0 ? "nothing" : "next to nothing"));
  }
}

std::vector<double> Photographer::memory() const {
  if (!first_view_) return {};
  const auto& [x, y, z] = first_view_->centre;
  std::vector<double> numbers{x, y, z, first_view_->width, anchor_.x, anchor_.y, anchor_.z, most_seen_};
  for (const std::uint64_t id : tracker_.core)
    numbers.insert(numbers.end(), {static_cast<double>(id >> 32U), static_cast<double>(id & 0xffffffffU)});
  return numbers;
}

void Photographer::recall(const std::vector<double>& memory) {
  constexpr std::size_t before_core = 8;
  if (memory.size() < before_core) return;
  // The keys may have changed since, and then they count.
  first_view_ = {settings_.has_centre || settings_.follow != sim::detail::Followed{}
                     ? settings_.centre
                     : sim::Vector3d{memory[0], memory[1], memory[2]},
                 settings_.width > 0 ? settings_.width / settings_.zoom : memory[3], settings_.tilt,
                 settings_.azimuth};
  if (settings_.follow != sim::detail::Followed{}) anchor_ = {memory[4], memory[5], memory[6]};
  most_seen_ = memory[7];
  for (std::size_t i = before_core; i + 1 < memory.size(); i += 2)
    tracker_.core.push_back(static_cast<std::uint64_t>(memory[i]) << 32U |
                            static_cast<std::uint64_t>(memory[i + 1]));
}

}  // namespace starling::render
