#include "render/font.hpp"

#include <ft2build.h>
#include FT_FREETYPE_H

#include <filesystem>

namespace starling::render {
namespace {

class Face {
 public:
  Face() {
    if (FT_Init_FreeType(&library_) != 0 || FT_New_Face(library_, font_file().c_str(), 0, &face_) != 0)
      face_ = nullptr;
  }
  Face(const Face&) = delete;
  Face& operator=(const Face&) = delete;
  ~Face() { FT_Done_FreeType(library_); }

  /// `height` is from the descenders to the ascenders. Null if there is no font.
  [[nodiscard]] FT_Face at_height(int height) const {
    FT_Size_RequestRec size{FT_SIZE_REQUEST_TYPE_REAL_DIM, 0, 64L * height, 0, 0};
    return face_ != nullptr && FT_Request_Size(face_, &size) == 0 ? face_ : nullptr;
  }

 private:
  FT_Library library_ = nullptr;
  FT_Face face_ = nullptr;
};

}  // namespace

std::string font_file() {
  for (const char* path : {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
                           "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
                           "/usr/share/fonts/dejavu/DejaVuSans.ttf", "/usr/share/fonts/TTF/DejaVuSans.ttf"}) {
    if (std::error_code unreadable; std::filesystem::is_regular_file(path, unreadable)) return path;
  }
  return "";
}

int set_text(std::string_view text, int height, const std::function<void(int, int, float)>& ink) {
  thread_local const Face loaded;  // FreeType's objects serve one thread at a time.
  FT_Face face = loaded.at_height(height);
  if (face == nullptr) return 0;
  int pen = 0;
  for (const char32_t letter : std::filesystem::path(std::u8string(text.begin(), text.end())).u32string()) {
    if (FT_Load_Char(face, letter, FT_LOAD_NO_HINTING | (ink ? FT_LOAD_RENDER : 0)) != 0) continue;
    const FT_GlyphSlotRec& glyph = *face->glyph;
    for (int row = 0; ink && row < static_cast<int>(glyph.bitmap.rows); ++row) {
      for (int column = 0; column < static_cast<int>(glyph.bitmap.width); ++column) {
        ink(pen + glyph.bitmap_left + column, row - glyph.bitmap_top,
            static_cast<float>(glyph.bitmap.buffer[row * glyph.bitmap.pitch + column]) / 255);
      }
    }
    pen += static_cast<int>((glyph.advance.x + 32) / 64);
  }
  return pen;
}

}  // namespace starling::render
