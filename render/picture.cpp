#include "render/picture.hpp"

#include <stb_image_write.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>

namespace starling::render {

void write_png(std::span<const Pixel> pixels, Size size, const std::filesystem::path& path) {
  // stb's own file output would not notice a full disk.
  std::ofstream file(path, std::ios::binary);
  const auto append = [](void* stream, void* bytes, int count) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), count);
  };
  const bool encoded = file && stbi_write_png_to_func(append, &file, size.width, size.height, sizeof(Pixel),
                                                      pixels.data(), 0) != 0;
  if (!encoded || !file.flush()) {
    throw std::runtime_error(path.string() + ": cannot write the picture: " + std::strerror(errno));
  }
}

std::vector<Pixel> Photographer::take(const sim::ParticleView& particles, double time) {
  if (renderer_) {
    renderer_->survey(particles);
  } else {
    renderer_ = make_renderer(particles);
    camera_ = opening_camera(renderer_->subject(particles), size_, settings_);
  }
  renderer_->draw(particles, camera_, size_, settings_);
  std::vector<Pixel> picture = renderer_->download();
  make_caption({time, units_, camera_.pixel_length(size_), renderer_->colour_scale(), settings_}, size_)
      .lay_over(picture);
  return picture;
}

}  // namespace starling::render
