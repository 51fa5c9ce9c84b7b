// Lettering for captions. The letters are strokes of a round pen, so they need no font file, suit any size
// and are the same on every machine.
#pragma once

#include <functional>
#include <string_view>

namespace starling::render {

/// Calls ink(x, y, coverage) for the pixels of UTF-8 text whose baseline starts at the origin, and returns
/// its width. `height` is from the descenders to the ascenders. The font has only the characters that
/// captions use, and any other throws.
int set_text(std::string_view text, int height, const std::function<void(int, int, float)>& ink = {});

}  // namespace starling::render
