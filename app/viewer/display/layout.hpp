// Where things are in the window, in pixels of a display with normal density.
#pragma once

#include "render/image.hpp"

namespace starling::app::layout {

inline constexpr int window_width = 1280;
inline constexpr int window_height = 800;

/// The panel is on the left and the picture takes the rest.
inline constexpr int panel_width = 372;
inline constexpr int margin = 12;

/// A surface fills the panel with this itself, which is far quicker in software than blending it.
inline constexpr render::Pixel panel_colour{17, 20, 30, 255};

// The rows of buttons at the top of the panel.
inline constexpr int button_width = 82;
inline constexpr int button_height = 32;
inline constexpr int button_gap = 6;

/// A strip above the buttons lights up while a wish or a picture is on its way.
inline constexpr int busy_light_height = 3;

/// Of the tab's contents. Above them are the buttons, the state and the tabs' names.
inline constexpr int tab_top = 248;

}  // namespace starling::app::layout
