#include "app/viewer/display/gui.hpp"

#include <imgui.h>

#include <cmath>
#include <filesystem>

#include "app/viewer/display/layout.hpp"

namespace starling::app {
namespace {

void load_font(float scale) {
  ImFontAtlas& fonts = *ImGui::GetIO().Fonts;
  for (const char* path : {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
                           "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
                           "/usr/share/fonts/dejavu/DejaVuSans.ttf", "/usr/share/fonts/TTF/DejaVuSans.ttf"}) {
    if (std::error_code unreadable; std::filesystem::is_regular_file(path, unreadable)) {
      ImFontConfig on_whole_pixels;  // so that letters need no filtering
      on_whole_pixels.OversampleH = 1;
      on_whole_pixels.PixelSnapH = true;
      fonts.AddFontFromFileTTF(path, std::round(15 * scale), &on_whole_pixels);
      return;
    }
  }
  ImFontConfig built_in;
  built_in.SizePixels = std::round(13 * scale);
  fonts.AddFontDefault(&built_in);
}

void set_style(float scale) {
  ImGui::StyleColorsDark();
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowBorderSize = 0;
  style.WindowPadding = {layout::margin, layout::margin};
  style.ItemSpacing = {layout::button_gap, 4};
  style.ScrollbarSize = 10;
  style.CellPadding = {3, 1};
  style.FrameRounding = style.GrabRounding = 4;
  style.ScaleAllSizes(scale);

  const auto paint = [&](ImGuiCol part, ImU32 colour) {
    style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  paint(ImGuiCol_WindowBg,
        IM_COL32(layout::panel_colour.red, layout::panel_colour.green, layout::panel_colour.blue, 255));
  paint(ImGuiCol_Text, IM_COL32(225, 230, 240, 255));
  paint(ImGuiCol_TextDisabled, IM_COL32(140, 150, 172, 255));
  paint(ImGuiCol_FrameBg, IM_COL32(31, 37, 54, 255));
  paint(ImGuiCol_Header, IM_COL32(26, 31, 46, 255));
  paint(ImGuiCol_Button, IM_COL32(40, 62, 110, 255));
  paint(ImGuiCol_SliderGrab, IM_COL32(70, 130, 225, 170));  // words show through it
  paint(ImGuiCol_PlotHistogram, IM_COL32(240, 190, 120, 255));
}

}  // namespace

Gui::Gui(float scale) {
  IMGUI_CHECKVERSION();
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  load_font(scale);
  set_style(scale);
}

Gui::~Gui() { ImGui::DestroyContext(); }

}  // namespace starling::app
