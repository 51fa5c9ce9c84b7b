// Pictures as files. Nothing here needs a display or OpenGL.
#pragma once

#include <filesystem>
#include <span>

#include "render/output/caption.hpp"

namespace starling::render {

/// Writes all of the file, or throws and writes none.
void write_png(std::span<const Pixel> pixels, Size size, const std::filesystem::path& path);

/// Takes the viewer's pictures with no viewer. The first frames the particles, and the camera then stays put.
class Photographer {
 public:
  Photographer(const sim::PictureSettings& settings, const sim::Units& units, Size size)
      : settings_(settings), units_(units), size_(size) {}

  /// With its caption.
  std::vector<Pixel> take(const sim::detail::ParticleView& particles, double time,
                          std::optional<double> redshift = {});

  [[nodiscard]] Size size() const { return size_; }

 private:
  sim::PictureSettings settings_;
  sim::Units units_;
  Size size_;
  std::unique_ptr<Renderer> renderer_;
  Camera camera_;
};

}  // namespace starling::render
