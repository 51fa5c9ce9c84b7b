// Draws a frame on the host, as OpenGL does in a window. A machine with no display often has no OpenGL
// either.
#pragma once

#include <imgui.h>

#include "app/viewer/display/surface.hpp"

namespace starling::app {

/// Stretches the picture over the frame from `left` rightwards, lays the caption over its bottom, and clears
/// the rest for the panel.
void draw_picture(const render::Image<const render::Pixel>& picture, const render::Strip& caption,
                  const Placement& placement, int left, const render::Image<render::Pixel>& frame);

/// `font` is the only texture, and holds coverages.
void draw_widgets(const ImDrawData& widgets, const render::Image<const std::uint8_t>& font,
                  const render::Image<render::Pixel>& frame);

}  // namespace starling::app
