#include "app/viewer/serve/raster.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "app/viewer/display/layout.hpp"

namespace starling::app {
namespace {

using render::Image;
using render::Pixel;

/// For each of `count` pixels, the nearest of a source's `side`, or -1 beyond it.
std::vector<int> nearest_sources(int count, int side, float shift, float scale) {
  std::vector<int> sources(count);
  for (int i = 0; i < count; ++i) {
    const float place =
        ((static_cast<float>(i) + 0.5F) / static_cast<float>(count) - 0.5F - shift) / scale + 0.5F;
    sources[i] =
        place >= 0 && place < 1 ? std::min(static_cast<int>(place * static_cast<float>(side)), side - 1) : -1;
  }
  return sources;
}

Pixel mixed(Pixel below, Pixel above, int opacity) {
  const auto mix = [&](int old, int fresh) {
    return static_cast<std::uint8_t>(((old * (255 - opacity)) + (fresh * opacity) + 127) / 255);
  };
  return {mix(below.red, above.red), mix(below.green, above.green), mix(below.blue, above.blue), 255};
}

Pixel pixel_of(ImU32 colour) {
  const auto part = [&](unsigned shift) { return static_cast<std::uint8_t>(colour >> shift); };
  return {part(IM_COL32_R_SHIFT), part(IM_COL32_G_SHIFT), part(IM_COL32_B_SHIFT), part(IM_COL32_A_SHIFT)};
}

/// The first pixel whose centre is not before this edge, within a clip. Triangles that share an edge so share
/// no pixel.
int first_pixel_from(float edge, float low, float high) {
  return static_cast<int>(std::ceil(std::clamp(edge, low, high) - 0.5F));
}

/// The widgets use no gradients but in opacity, by which their edges are smoothed.
void draw_triangle(std::array<ImDrawVert, 3> corners, const ImVec4& clip,
                   const Image<const std::uint8_t>& font, const Image<Pixel>& frame) {
  std::ranges::sort(corners, {}, [](const ImDrawVert& corner) { return corner.pos.y; });
  const ImDrawVert& a = corners[0];
  const ImDrawVert& b = corners[1];
  const ImDrawVert& c = corners[2];
  const float area =
      ((b.pos.x - a.pos.x) * (c.pos.y - a.pos.y)) - ((c.pos.x - a.pos.x) * (b.pos.y - a.pos.y));
  if (!std::isnormal(area)) return;
  const auto linear = [&](float at_a, float at_b, float at_c) {
    const float per_x =
        (((at_b - at_a) * (c.pos.y - a.pos.y)) - ((at_c - at_a) * (b.pos.y - a.pos.y))) / area;
    const float per_y =
        (((at_c - at_a) * (b.pos.x - a.pos.x)) - ((at_b - at_a) * (c.pos.x - a.pos.x))) / area;
    return [=, origin = a.pos](int x, int y) {
      return at_a + (per_x * (static_cast<float>(x) + 0.5F - origin.x)) +
             (per_y * (static_cast<float>(y) + 0.5F - origin.y));
    };
  };
  const auto texel = [](float place, int side) {
    return static_cast<int>(std::clamp(place, 0.0F, 1.0F) * static_cast<float>(side));
  };
  const Pixel colour = pixel_of(a.col);
  const auto opacity = linear(colour.alpha, pixel_of(b.col).alpha, pixel_of(c.col).alpha);
  const auto across = linear(a.uv.x, b.uv.x, c.uv.x);
  const auto down = linear(a.uv.y, b.uv.y, c.uv.y);
  const bool is_textured = a.uv.x != b.uv.x || a.uv.x != c.uv.x;
  const bool is_even = !is_textured && a.col == b.col && a.col == c.col;

  for (int y = first_pixel_from(a.pos.y, clip.y, clip.w); y < first_pixel_from(c.pos.y, clip.y, clip.w);
       ++y) {
    const float row = static_cast<float>(y) + 0.5F;
    const auto crossing = [&](const ImVec2& from, const ImVec2& to) {
      return from.x + ((to.x - from.x) * (row - from.y) / (to.y - from.y));
    };
    const auto [left, right] = std::minmax(
        {crossing(a.pos, c.pos), row < b.pos.y ? crossing(a.pos, b.pos) : crossing(b.pos, c.pos)});
    if (!(left < right)) continue;
    const int first = first_pixel_from(left, clip.x, clip.z);
    const std::span<Pixel> run(&frame(0, y) + first, first_pixel_from(right, clip.x, clip.z) - first);
    if (is_even && colour.alpha == 255) {
      std::ranges::fill(run, colour);
      continue;
    }
    for (int x = first; Pixel & pixel : run) {
      int share = is_even ? colour.alpha : static_cast<int>(std::clamp(opacity(x, y), 0.0F, 255.0F));
      if (is_textured)
        share = share *
                font.nearest(texel(across(x, y), font.size.width), texel(down(x, y), font.size.height)) / 255;
      pixel = mixed(pixel, colour, share);
      ++x;
    }
  }
}

}  // namespace

void draw_picture(const Image<const Pixel>& picture, const render::Strip& caption, const Placement& placement,
                  int left, const Image<Pixel>& frame) {
  const render::Size area{frame.size.width - left, frame.size.height};
  const bool is_as_drawn = picture.size == area && placement == Placement{};
  const std::vector<int> columns =
      nearest_sources(area.width, picture.size.width, placement.right, placement.scale);
  const std::vector<int> rows =
      nearest_sources(area.height, picture.size.height, placement.down, placement.scale);
  for (int y = 0; y < area.height; ++y) {
    Pixel* const row = std::fill_n(&frame(0, y), left, layout::panel_colour);
    if (is_as_drawn) {
      std::copy_n(&picture(0, y), area.width, row);
      continue;
    }
    for (int x = 0; x < area.width; ++x)
      row[x] = rows[y] >= 0 && columns[x] >= 0 ? picture(columns[x], rows[y]) : night_sky;
  }
  if (caption.pixels.empty()) return;

  const int height = std::min(caption.size.height * area.width / caption.size.width, area.height);
  const Image<const Pixel> words{caption.pixels.data(), caption.size};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < area.width; ++x) {
      Pixel& pixel = frame(left + x, area.height - height + y);
      pixel = render::laid_over(words(x * caption.size.width / area.width, y * caption.size.height / height),
                                pixel);
    }
  }
}

void draw_widgets(const ImDrawData& widgets, const Image<const std::uint8_t>& font,
                  const Image<Pixel>& frame) {
  for (int number = 0; number < widgets.CmdListsCount; ++number) {
    const ImDrawList& list = *widgets.CmdLists[number];
    for (const ImDrawCmd& command : list.CmdBuffer) {
      const ImVec4 clip{std::max(command.ClipRect.x, 0.0F), std::max(command.ClipRect.y, 0.0F),
                        std::min(command.ClipRect.z, static_cast<float>(frame.size.width)),
                        std::min(command.ClipRect.w, static_cast<float>(frame.size.height))};
      if (!(clip.x < clip.z && clip.y < clip.w)) continue;
      const ImDrawVert* const corners = list.VtxBuffer.Data + command.VtxOffset;
      const ImDrawIdx* const indices = list.IdxBuffer.Data + command.IdxOffset;
      for (unsigned i = 0; i < command.ElemCount; i += 3)
        draw_triangle({corners[indices[i]], corners[indices[i + 1]], corners[indices[i + 2]]}, clip, font,
                      frame);
    }
  }
}

}  // namespace starling::app
