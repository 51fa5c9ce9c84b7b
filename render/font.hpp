// Text for captions, in the system's DejaVu Sans.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace starling::render {

/// Empty if it is not installed.
std::string font_file();

/// Calls ink(x, y, coverage) for the pixels of UTF-8 text whose baseline starts at the origin, and returns
/// its width. Without the font there is no text.
int set_text(std::string_view text, int height, const std::function<void(int, int, float)>& ink = {});

}  // namespace starling::render
