#include "app/viewer/display/gui.hpp"

#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <cmath>
#include <filesystem>
#include <stdexcept>

#include "app/viewer/display/gl.hpp"
#include "app/viewer/display/layout.hpp"

namespace starling::app {
namespace {

void load_font(float scale) {
  ImFontAtlas& fonts = *ImGui::GetIO().Fonts;
  for (const char* path : {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
                           "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
                           "/usr/share/fonts/dejavu/DejaVuSans.ttf", "/usr/share/fonts/TTF/DejaVuSans.ttf"}) {
    if (std::error_code unreadable; std::filesystem::is_regular_file(path, unreadable)) {
      fonts.AddFontFromFileTTF(path, std::round(15 * scale));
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
  style.CellPadding = {3, 1};
  style.FrameRounding = style.GrabRounding = 4;
  style.ScaleAllSizes(scale);

  const auto paint = [&](ImGuiCol part, ImU32 colour) {
    style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  paint(ImGuiCol_WindowBg, IM_COL32(17, 20, 30, 255));
  paint(ImGuiCol_Text, IM_COL32(225, 230, 240, 255));
  paint(ImGuiCol_TextDisabled, IM_COL32(140, 150, 172, 255));
  paint(ImGuiCol_FrameBg, IM_COL32(31, 37, 54, 255));
  paint(ImGuiCol_Header, IM_COL32(26, 31, 46, 255));
  paint(ImGuiCol_Button, IM_COL32(40, 62, 110, 255));
  paint(ImGuiCol_PlotLines, IM_COL32(240, 190, 120, 255));
  paint(ImGuiCol_PlotHistogram, IM_COL32(240, 190, 120, 255));
}

}  // namespace

Gui::Gui(const Window& window) {
  IMGUI_CHECKVERSION();
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  load_font(window.scale());
  set_style(window.scale());
  // The back end passes events on to the window's own callbacks.
  if (!ImGui_ImplGlfw_InitForOpenGL(window.handle(), true) || !ImGui_ImplOpenGL3_Init("#version 330 core")) {
    throw std::runtime_error(
        "Dear ImGui cannot use this display's OpenGL; `starling run` and `starling render` work without");
  }
}

Gui::~Gui() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void Gui::begin_frame() {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
}

void Gui::draw_frame() {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  gl::check("draw the panel");
}

bool Gui::typing() const { return ImGui::GetIO().WantTextInput; }

}  // namespace starling::app
