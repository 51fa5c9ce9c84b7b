#include "render/output/caption.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "render/material_labels.hpp"
#include "render/output/font.hpp"
#include "render/passes/colour_map.hpp"
#include "sim/particles/types.hpp"
#include "sim/units/unit_names.hpp"

namespace starling::render {
namespace {

namespace cgs = sim::cgs;
using cgs::parsec;

bool is_physical(const sim::Units& units) { return !units.is_made_up(); }

/// The value in a unit that suits it, and a space and that unit's name. It is bare where units are made up.
std::pair<double, std::string> in_named_unit(double value, const sim::Dimension& powers,
                                             const sim::Units& units) {
  if (!is_physical(units)) return {value, ""};
  const auto [name, factor] = sim::detail::familiar_unit(powers, value, units);
  return {factor * value, " " + name};
}

/// The title of a colour bar, and what multiplies the user's values to suit it.
std::pair<std::string, double> title_of(sim::GasQuantity quantity, const sim::Units& units, bool has_kelvin) {
  constexpr double kelvin_per_speed_squared = cgs::proton_mass / cgs::boltzmann_constant;
  const double density = units.mass / std::pow(units.length, 3);
  const double heat = units.velocity * units.velocity;
  const bool is_large = units.length >= parsec / 2;
  const auto titled = [&](const char* name, const char* unit, double factor) {
    return is_physical(units) ? std::pair{fmt::format("{} ({})", name, unit), factor}
                              : std::pair{std::string(name), 1.0};
  };
  switch (quantity) {
    case sim::GasQuantity::column:
      return titled("column density", is_large ? "M☉/pc²" : "g/cm²",
                    density * units.length * (is_large ? parsec * parsec / cgs::solar_mass : 1));
    case sim::GasQuantity::density:
      return titled("density", "g/cm³", density);
    case sim::GasQuantity::temperature:
      if (has_kelvin) return {"temperature (K)", 1};
      return titled(is_physical(units) ? "temperature / μ" : "temperature, P / ρ", "K",
                    heat * kelvin_per_speed_squared);
    case sim::GasQuantity::pressure:
      return titled("pressure", "dyn/cm²", heat * density);
    case sim::GasQuantity::speed:
      return titled("speed", "km/s", units.velocity / 1e5);
    case sim::GasQuantity::smoothing_length:
      return titled("smoothing length", is_large ? "pc" : "cm", units.length / (is_large ? parsec : 1));
  }
  const sim::detail::Field& field = *sim::detail::field_shown_by(quantity);
  const std::string name = field.in_words();
  if (!field.fixed_unit.empty()) return {fmt::format("{} ({})", name, field.fixed_unit), 1};
  if (field.dimension == sim::dimension::time)
    return titled(name.c_str(), "Myr", 1e3 * units.time_in_gigayears());
  if (field.dimension == sim::Dimension{}) return {name, 1};
  if (field.dimension == sim::dimension::velocity) return titled(name.c_str(), "km/s", units.velocity / 1e5);
  if (field.dimension == sim::dimension::mass && units.mass >= 1e-6 * cgs::solar_mass)
    return titled(name.c_str(), "M☉", units.mass / cgs::solar_mass);
  return titled(name.c_str(), "cgs", units.of(field.dimension));
}

/// The largest 1, 2 or 5 times a power of ten that is not above it.
double round_below(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  return decade * (value >= 5 * decade ? 5 : value >= 2 * decade ? 2 : 1);
}

/// The height of the words, which shrinks with the picture until they would be hard to read.
int line_for(Size picture) {
  constexpr int legible = 11;
  const int most_that_fits = std::min(picture.height / 5, picture.width / 8);
  return std::max({1, std::min(picture.height / 44, picture.width / 50), std::min(legible, most_that_fits)});
}

class Canvas {
 public:
  explicit Canvas(Size picture) : line_(line_for(picture)) {
    strip_.size = {picture.width, std::min(5 * line_, picture.height)};
    // A shade keeps the words legible over bright gas.
    for (int y = 0; y < strip_.size.height; ++y) {
      strip_.pixels.insert(strip_.pixels.end(), picture.width,
                           {0, 0, 0, static_cast<std::uint8_t>(170 * std::min(y, 2 * line_) / (2 * line_))});
    }
  }

  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] int width() const { return strip_.size.width; }
  [[nodiscard]] Strip take() { return std::move(strip_); }

  /// `anchor` is the share of the text that lies left of x.
  void write(const std::string& text, int x, int baseline, double anchor) {
    const int left = x - static_cast<int>(anchor * set_text(text, line_));
    set_text(text, line_, [&](int across, int down, float coverage) {
      paint(left + across, baseline + down, ink, coverage);
    });
  }

  void fill(int left, int top, Size size, Colour colour = ink) {
    for (int cell = 0; cell < size.width * size.height; ++cell)
      paint(left + (cell % size.width), top + (cell / size.width), colour, 1);
  }

 private:
  static constexpr Colour ink{0.9F, 0.92F, 0.96F};

  void paint(int x, int y, Colour colour, float coverage) {
    const Image<Pixel> image{strip_.pixels.data(), strip_.size};
    if (!image.contains(x, y)) return;
    const auto mixed = [&](std::uint8_t below, float above) {
      return static_cast<std::uint8_t>(std::lerp(static_cast<float>(below), 255 * above, coverage));
    };
    const Pixel old = image(x, y);
    image(x, y) = {mixed(old.red, colour.x), mixed(old.green, colour.y), mixed(old.blue, colour.z),
                   mixed(old.alpha, 1)};
  }

  int line_;
  Strip strip_;
};

struct Anchor {
  int middle;
  int baseline;
};

/// At most eight lines long.
void draw_scale_bar(Canvas& canvas, const CaptionFacts& facts, Anchor anchor) {
  const int line = canvas.line();
  const double longest = 8 * line * facts.pixel_length;
  const auto [value, unit] = in_named_unit(longest, sim::dimension::length, facts.units);
  if (!std::isnormal(value)) return;
  const auto pixels = static_cast<int>(std::lround(8 * line * round_below(value) / value));
  const auto [middle, baseline] = anchor;
  canvas.fill(middle - (pixels / 2), baseline - (line / 4), {pixels, std::max(1, line / 8)});
  canvas.write(fmt::format("{:g}{}", round_below(value), unit), middle, baseline - line + (line / 4), 0.5);
}

/// A patch of colour for each of the first few.
void draw_labels(Canvas& canvas, const ColourScale& scale, int left, int width) {
  const int line = canvas.line();
  const int patches = std::min(std::popcount(scale.labels), 12);
  const std::string_view field =
      sim::detail::gas_quantities.at(static_cast<std::size_t>(scale.of_points.value_or(sim::GasQuantity{})))
          .name;
  std::uint64_t rest = scale.labels;
  for (int patch = 0; patch < patches; ++patch, rest &= rest - 1) {
    const int label = std::countr_zero(rest);
    const int x = left + (patch * width / patches);
    canvas.fill(x, 5 * line / 2, {(width / patches) - 2, 2 * line / 3},
                colour_of_hue(std::cos(hue_of_label(label)), std::sin(hue_of_label(label))));
    canvas.write(field == "type"       ? std::string(sim::type_names.at(label))
                 : field == "material" ? name_of_label(label)
                                       : std::to_string(label),
                 x + (width / patches / 2), 4 * line + (line / 3), 0.5);
  }
}

void draw_colour_bar(Canvas& canvas, const CaptionFacts& facts, const ColourScale& scale) {
  const int line = canvas.line();
  const int width = std::min(18 * line, canvas.width() - (12 * line));
  const int left = canvas.width() - width - (2 * line);
  const auto [title, factor] =
      title_of(scale.of_points.value_or(facts.settings.shown()), facts.units, scale.has_kelvin);
  const Palette palette = Palette::of(facts.settings.colours);
  canvas.write(title, left + (width / 2), 2 * line, 0.5);
  if (scale.labels != 0) {
    draw_labels(canvas, scale, left, width);
    return;
  }
  const float darkest = scale.of_points ? darkest_point : 0;
  for (int x = 0; x < width; ++x)
    canvas.fill(left + x, 5 * line / 2, {1, 2 * line / 3},
                palette(std::lerp(darkest, 1.0F, static_cast<float>(x) / static_cast<float>(width))));

  const double low = factor * scale.low;
  const double high = factor * scale.high;
  if (!std::isnormal(high - low)) return;
  const auto tick = [&](double value) {
    const double level = facts.settings.logarithmic ? std::log(value / low) / std::log(high / low)
                                                    : (value - low) / (high - low);
    if (level < 0 || level > 1) return;
    const int x = left + static_cast<int>(level * width);
    canvas.fill(x, 3 * line, {1, line / 3});
    canvas.write(fmt::format("{:.{}g}", value, value < 1e5 ? 5 : 4), x, 4 * line + (line / 3), 0.5);
  };
  const bool by_decades = facts.settings.logarithmic && high > 40 * low;
  const double step = by_decades ? std::ceil(std::log10(high / low) / 5)
                                 : round_below((high - low) / (facts.settings.logarithmic ? 1.6 : 2));
  const double first = std::ceil((by_decades ? std::log10(low) : low) / step);
  for (int count = 0; count < 6; ++count)
    tick(by_decades ? std::pow(10, (first + count) * step) : (first + count) * step);
}

}  // namespace

std::string time_in_words(double time, const sim::Units& units) {
  if (!is_physical(units) || time == 0) return fmt::format("{:.4g}", time);
  const auto [value, unit] = in_named_unit(time, sim::dimension::time, units);
  return fmt::format("{:.4g}{}", value, unit);
}

Strip make_caption(const CaptionFacts& facts, Size picture) {
  if (!facts.settings.caption) return {};
  Canvas canvas(picture);
  const int line = canvas.line();
  canvas.write(facts.redshift ? fmt::format("z = {:.4g}", *facts.redshift)
                              : "t = " + time_in_words(facts.time, facts.units),
               line, 4 * line, 0);
  // A narrow picture has its scale bar above the time, and a tiny one has no colour bar.
  const bool has_colour_bar = facts.scale && picture.width >= 22 * line;
  if (has_colour_bar) draw_colour_bar(canvas, facts, *facts.scale);
  if (picture.width < (has_colour_bar ? 38 : 17) * line) {
    draw_scale_bar(canvas, facts, {std::min(5 * line, picture.width / 2), 5 * line / 2});
  } else {
    draw_scale_bar(canvas, facts,
                   {has_colour_bar ? 11 * picture.width / 32 : picture.width - (5 * line), 4 * line});
  }
  return canvas.take();
}

void Strip::lay_over(std::span<Pixel> picture) const {
  const std::span<Pixel> below = picture.last(pixels.size());
  std::ranges::transform(pixels, below, below.begin(), laid_over);
}

}  // namespace starling::render
