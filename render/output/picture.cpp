#include "render/output/picture.hpp"

#include <png.h>

#include <cerrno>
#include <system_error>

#include "sim/io/storage/whole_file.hpp"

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

std::vector<Pixel> Photographer::take(const sim::detail::ParticleView& particles, double time,
                                      std::optional<double> redshift) {
  if (renderer_) {
    renderer_->survey(particles);
  } else {
    renderer_ = make_renderer(particles);
    camera_ = opening_camera(renderer_->subject(particles), size_, settings_);
  }
  renderer_->draw(particles, camera_, size_, settings_);
  std::vector<Pixel> picture = renderer_->download();
  make_caption({time, units_, camera_.pixel_length(size_), renderer_->colour_scale(), settings_, redshift},
               size_)
      .lay_over(picture);
  return picture;
}

}  // namespace starling::render
