#include "render/font.hpp"

#include <stb_truetype.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

namespace starling::render {
namespace {

class Face {
 public:
  Face() {
    std::ifstream file(font_file(), std::ios::binary);
    bytes_.assign(std::istreambuf_iterator<char>(file), {});
    is_loaded_ = !bytes_.empty() && stbtt_InitFont(&info_, bytes_.data(), 0) != 0;
  }

  [[nodiscard]] const stbtt_fontinfo* info() const { return is_loaded_ ? &info_ : nullptr; }

 private:
  std::vector<unsigned char> bytes_;
  stbtt_fontinfo info_{};
  bool is_loaded_ = false;
};

}  // namespace

std::string font_file() {
  for (const char* path :
       {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
        "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf", "/usr/share/fonts/TTF/DejaVuSans.ttf"}) {
    if (std::error_code unreadable; std::filesystem::is_regular_file(path, unreadable)) return path;
  }
  return "";
}

int set_text(std::string_view text, int height, const std::function<void(int, int, float)>& ink) {
  static const Face face;
  if (face.info() == nullptr) return 0;
  const float scale = stbtt_ScaleForPixelHeight(face.info(), static_cast<float>(height));
  int pen = 0;
  for (const char32_t letter : std::filesystem::path(std::u8string(text.begin(), text.end())).u32string()) {
    const auto code = static_cast<int>(letter);
    int width = 0;
    int rows = 0;
    int left = 0;
    int top = 0;
    unsigned char* const glyph =
        ink ? stbtt_GetCodepointBitmap(face.info(), scale, scale, code, &width, &rows, &left, &top) : nullptr;
    for (int cell = 0; glyph != nullptr && cell < width * rows; ++cell)
      ink(pen + left + (cell % width), top + (cell / width), static_cast<float>(glyph[cell]) / 255);
    stbtt_FreeBitmap(glyph, nullptr);
    int advance = 0;
    stbtt_GetCodepointHMetrics(face.info(), code, &advance, nullptr);
    pen += static_cast<int>(std::lround(scale * static_cast<float>(advance)));
  }
  return pen;
}

}  // namespace starling::render
