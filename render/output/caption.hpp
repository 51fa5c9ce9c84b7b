// The strip along the bottom of a picture: the time, a scale bar and a colour bar.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "render/renderer.hpp"
#include "sim/units/units.hpp"

namespace starling::render {

struct CaptionFacts {
  double time = 0;
  sim::Units units;
  double pixel_length = 1;
  std::optional<ColourScale> scale;
  sim::PictureSettings settings;
  std::optional<double> redshift = {};  ///< Of comoving particles, in place of the time.
};

/// `above` is already multiplied by alpha.
inline Pixel laid_over(Pixel above, Pixel below) {
  const auto over = [&](std::uint8_t top, std::uint8_t bottom) {
    return static_cast<std::uint8_t>(top + (bottom * (255 - above.alpha) / 255));
  };
  return {over(above.red, below.red), over(above.green, below.green), over(above.blue, below.blue), 255};
}

/// As wide as its picture. Colours are already multiplied by alpha.
struct Strip {
  Size size;
  std::vector<Pixel> pixels;

  /// Over the last rows.
  void lay_over(std::span<Pixel> picture) const;
};

/// Empty if the settings want none.
Strip make_caption(const CaptionFacts& facts, Size picture);

/// A number of the scene's as people say it, such as "0.25 Gyr". It is bare where the units are none that
/// Starling knows.
std::string time_in_words(double time, const sim::Units& units);

}  // namespace starling::render
