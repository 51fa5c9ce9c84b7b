#include "render/passes/colour_map.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace starling::render {
namespace {

/// A spiral about the grey axis of Oklab (Ottosson 2020), with hues in degrees.
struct Spiral {
  double first_hue;
  double last_hue;
  double chroma;
};

constexpr std::array<Spiral, 4> spirals{{{-85, 115, 0.19}, {290, 110, 0.135}, {230, 420, 0.16}, {0, 0, 0}}};

/// From Oklab in polar form, with the hue in radians, to linear sRGB (Ottosson 2020).
sim::Vector3d linear_colour(double lightness, double chroma, double hue) {
  const sim::Vector3d lab{lightness, chroma * std::cos(hue), chroma * std::sin(hue)};
  const sim::Vector3d roots{dot(lab, {1, 0.3963377774, 0.2158037573}),
                            dot(lab, {1, -0.1055613458, -0.0638541728}),
                            dot(lab, {1, -0.0894841775, -1.2914855480})};
  const sim::Vector3d cones = product(roots, product(roots, roots));
  return {dot(cones, {4.0767416621, -3.3077115913, 0.2309699292}),
          dot(cones, {-1.2684380046, 2.6097574011, -0.3413193965}),
          dot(cones, {-0.0041960863, -0.7034186147, 1.7076147010})};
}

float srgb(double linear) {
  return static_cast<float>(linear > 0.0031308 ? 1.055 * std::pow(linear, 1 / 2.4) - 0.055 : 12.92 * linear);
}

}  // namespace

Palette Palette::of(sim::ColourMap map) {
  const Spiral spiral = spirals[static_cast<std::size_t>(map)];
  Palette palette{};
  for (int step = 1; step <= steps; ++step) {
    const double level = static_cast<double>(step) / steps;
    const double hue = std::lerp(spiral.first_hue, spiral.last_hue, level) * std::numbers::pi / 180;
    // A colour outside the sRGB gamut loses chroma until it fits. Clipping would change its lightness.
    double chroma = spiral.chroma * std::pow(std::sin(0.95 * std::numbers::pi * level), 0.6);
    sim::Vector3d colour{};
    do {
      colour = linear_colour(0.08 + (0.9 * level), chroma, hue);
      chroma *= 0.98;
    } while (std::min({colour.x, colour.y, colour.z}) < 0 || std::max({colour.x, colour.y, colour.z}) > 1);
    palette.colours[step] = {srgb(colour.x), srgb(colour.y), srgb(colour.z)};
  }
  return palette;
}

}  // namespace starling::render
