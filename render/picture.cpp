#include "render/picture.hpp"

#include <stb_image_write.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "render/renderer.hpp"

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

void write_picture(const sim::ParticleView& particles, const std::filesystem::path& path) {
  constexpr Size size{1600, 900};
  const auto renderer = make_renderer(particles);
  renderer->draw(particles, opening_camera(renderer->subject(particles), size), size);
  write_png(renderer->download(), size, path);
}

}  // namespace starling::render
