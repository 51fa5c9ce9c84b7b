#include "render/output/font.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <glm/glm.hpp>
#include <map>
#include <vector>

namespace starling::render {
namespace {

/// On a grid whose y points up from the baseline: small letters reach 10, capitals 14 and tails -4.
using Stroke = std::vector<glm::vec2>;
using Letter = std::vector<Stroke>;

/// An arc of an ellipse, between two angles in degrees.
Stroke arc(glm::vec2 centre, glm::vec2 radii, glm::vec2 degrees = {0, 360}) {
  constexpr int pieces = 24;
  Stroke points;
  for (int i = 0; i <= pieces; ++i) {
    const float angle = glm::radians(std::lerp(degrees.x, degrees.y, static_cast<float>(i) / pieces));
    points.push_back(centre + radii * glm::vec2(std::cos(angle), std::sin(angle)));
  }
  return points;
}

Stroke stem(float x, glm::vec2 ends) { return {{x, ends.x}, {x, ends.y}}; }

Stroke operator+(Stroke first, const Stroke& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Letter raised(Letter letter) {
  for (Stroke& stroke : letter) {
    for (glm::vec2& point : stroke) point = 0.55F * point + glm::vec2(0, 7);
  }
  return letter;
}

std::map<char32_t, Letter> draw_letters() {
  const Stroke bowl = arc({4, 5}, {4, 5});
  const Stroke arch = arc({3.7, 6.5}, {3.7, 3.5}, {180, 0}) + stem(7.4, {6, 0});
  const Stroke cup = stem(0, {10, 4}) + arc({3.7, 3.5}, {3.7, 3.5}, {180, 360});
  const Stroke dot = arc({0.3, 0.3}, {0.3, 0.3});
  const Letter two{arc({3.8, 10.3}, {3.8, 3.7}, {160, -35}) + Stroke{{0, 0}, {8, 0}}};
  const Letter three{arc({3.8, 10.7}, {3.6, 3.3}, {155, -90}), arc({3.8, 3.7}, {4.1, 3.7}, {90, -155})};
  return {
      {U' ', {}},
      {U'0', {arc({4, 7}, {4, 7})}},
      {U'1', {{{0, 11.5}, {3.5, 14}, {3.5, 0}}}},
      {U'2', two},
      {U'3', three},
      {U'4', {{{6.5, 0}, {6.5, 14}, {0, 4}, {9, 4}}}},
      {U'5', {Stroke{{7.3, 14}, {1.3, 14}} + arc({3.6, 4.4}, {4.4, 4.4}, {130, -145})}},
      {U'6', {arc({4, 4.3}, {4, 4.3}), arc({6.5, 4.3}, {6.5, 9.7}, {180, 88})}},
      {U'7', {{{0, 14}, {8, 14}, {2.5, 0}}}},
      {U'8', {arc({4, 10.8}, {3.4, 3.2}), arc({4, 3.8}, {4, 3.8})}},
      {U'9', {arc({4, 9.7}, {4, 4.3}), arc({1.5, 9.7}, {6.5, 9.7}, {0, -92})}},
      {U'a', {bowl, stem(8, {10, 0})}},
      {U'b', {bowl, stem(0, {14, 0})}},
      {U'c', {arc({4.3, 5}, {4.3, 5}, {48, 312})}},
      {U'd', {bowl, stem(8, {14, 0})}},
      {U'e', {Stroke{{0, 5}} + arc({4, 5}, {4, 5}, {0, 320})}},
      {U'f', {stem(1.5, {0, 11}) + arc({4, 11.5}, {2.5, 2.5}, {180, 70}), {{0, 10}, {4.5, 10}}}},
      {U'g', {bowl, stem(8, {10, 0}) + arc({4, -0.5}, {4, 3.5}, {0, -145})}},
      {U'h', {arch, stem(0, {14, 0})}},
      {U'i', {stem(0.3, {10, 0}), arc({0.3, 13.7}, {0.2, 0.2})}},
      {U'j', {stem(2.5, {10, -1.5}) + arc({0, -1.5}, {2.5, 2.5}, {0, -90}), arc({2.5, 13.7}, {0.2, 0.2})}},
      {U'k', {stem(0, {14, 0}), {{6.3, 10}, {0.3, 5}, {6.8, 0}}}},
      {U'l', {stem(0, {14, 0})}},
      {U'm',
       {stem(0, {10, 0}), arc({3, 7}, {3, 3}, {180, 0}) + stem(6, {7, 0}),
        arc({9, 7}, {3, 3}, {180, 0}) + stem(12, {7, 0})}},
      {U'n', {arch, stem(0, {10, 0})}},
      {U'o', {arc({4.2, 5}, {4.2, 5})}},
      {U'p', {bowl, stem(0, {10, -4})}},
      {U'q', {bowl, stem(8, {10, -4})}},
      {U'r', {stem(0, {10, 0}), arc({4, 6}, {4, 4}, {180, 80})}},
      {U's', {arc({3.3, 7.5}, {3.1, 2.5}, {30, 260}) + arc({3.2, 2.5}, {3.4, 2.5}, {80, -155})}},
      {U't', {stem(1.5, {13, 3}) + arc({4, 2.5}, {2.5, 2.5}, {180, 295}), {{0, 10}, {5, 10}}}},
      {U'u', {cup, stem(7.4, {10, 0})}},
      {U'v', {{{0, 10}, {4, 0}, {8, 10}}}},
      {U'w', {{{0, 10}, {3, 0}, {6, 10}, {9, 0}, {12, 10}}}},
      {U'x', {{{0, 10}, {7.4, 0}}, {{0, 0}, {7.4, 10}}}},
      {U'y', {{{0, 10}, {4, 0}}, {{8, 10}, {2.4, -4}, {0.7, -4}}}},
      {U'z', {{{0.3, 10}, {7, 10}, {0, 0}, {7, 0}}}},
      {U'A', {{{0, 0}, {5.2, 14}, {10.4, 0}}, {{1.7, 4.3}, {8.7, 4.3}}}},
      {U'G', {arc({6, 7}, {6, 7}, {45, 325}) + Stroke{{10.9, 6.5}, {6.5, 6.5}}}},
      {U'K', {stem(0, {14, 0}), {{8.3, 14}, {0.3, 7}, {8.8, 0}}}},
      {U'M', {{{0, 0}, {0, 14}, {5.7, 2.5}, {11.4, 14}, {11.4, 0}}}},
      {U'P', {stem(0, {0, 14}) + arc({4, 10}, {4, 4}, {90, -90}) + Stroke{{0, 6}}}},
      {U'U', {stem(0, {14, 5}) + arc({4.7, 4.5}, {4.7, 4.5}, {180, 360}) + stem(9.4, {5, 14})}},
      {U'μ', {cup, stem(0, {10, -4}), stem(7.4, {10, 0})}},
      {U'ρ', {bowl, stem(0, {5, -4})}},
      {U'☉', {arc({4.2, 2}, {4.2, 4.2}), arc({4.2, 2}, {0.2, 0.2})}},
      {U'²', raised(two)},
      {U'³', raised(three)},
      {U'.', {dot}},
      {U',', {{{1, 0.7}, {0, -2.3}}}},
      {U'-', {{{0, 5.5}, {5, 5.5}}}},
      {U'+', {{{0, 6}, {8, 6}}, stem(4, {2, 10})}},
      {U'=', {{{0, 8.2}, {8, 8.2}}, {{0, 3.8}, {8, 3.8}}}},
      {U'/', {{{0, -2}, {5, 14}}}},
      {U'(', {arc({6, 6}, {6, 10}, {120, 240})}},
      {U')', {arc({-3, 6}, {6, 10}, {60, -60})}}};
}

float distance_to(const Letter& letter, glm::vec2 point) {
  float nearest = INFINITY;
  for (const Stroke& stroke : letter) {
    for (std::size_t i = 1; i < stroke.size(); ++i) {
      const glm::vec2 way = stroke[i] - stroke[i - 1];
      const glm::vec2 from_start = point - stroke[i - 1];
      const float along = std::clamp(glm::dot(from_start, way) / (glm::dot(way, way) + 1e-9F), 0.0F, 1.0F);
      nearest = std::min(nearest, glm::length(from_start - along * way));
    }
  }
  return nearest;
}

float width_of(const Letter& letter) {
  float width = letter.empty() ? 3 : 0;
  for (const Stroke& stroke : letter) {
    for (const glm::vec2& point : stroke) width = std::max(width, point.x);
  }
  return width;
}

}  // namespace

int set_text(std::string_view text, int height, const std::function<void(int, int, float)>& ink) {
  static const std::map<char32_t, Letter> letters = draw_letters();
  const float unit = static_cast<float>(height) / 22;  // in pixels
  const float pen_radius = std::max(0.8F * unit, 0.45F);
  const auto pixels = [&](float length) { return static_cast<int>(std::lround(length * unit)); };
  const int margin = 1 + pixels(1);
  int left = 0;
  for (const char32_t code : std::filesystem::path(std::u8string(text.begin(), text.end())).u32string()) {
    const Letter& letter = letters.at(code);
    const int width = pixels(width_of(letter));
    // Each letter's left edge and baseline pass through pixel centres, so that most stems are sharp.
    for (int up = -pixels(4) - margin; ink && up <= pixels(15) + margin; ++up) {
      for (int across = -margin; across <= width + margin; ++across) {
        const float coverage = pen_radius + 0.5F - unit * distance_to(letter, glm::vec2(across, up) / unit);
        if (coverage > 0) ink(left + across, -1 - up, std::min(coverage, 1.0F));
      }
    }
    left += width + std::max(2, pixels(3.8F));
  }
  return left;
}

}  // namespace starling::render
