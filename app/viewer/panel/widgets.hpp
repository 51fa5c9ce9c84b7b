// The few pieces that the panel's sections are made of.
#pragma once

#include <imgui.h>

#include <string>

namespace starling::app::widgets {

/// A table of labels and values. It ends with its scope; fill it only if it converts to true.
class Rows {
 public:
  explicit Rows(const char* name) : open_(ImGui::BeginTable(name, 2)) {
    if (open_) ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, 0.38F * ImGui::GetWindowWidth());
  }
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows() {
    if (open_) ImGui::EndTable();
  }

  explicit operator bool() const { return open_; }

 private:
  bool open_;
};

enum class Beside : bool { text, frame };

/// Starts a row and moves to its second column.
inline void label(const std::string& text, Beside beside = Beside::text) {
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  if (beside == Beside::frame) ImGui::AlignTextToFramePadding();
  ImGui::TextDisabled("%s", text.c_str());
  ImGui::TableNextColumn();
}

inline void fact(const std::string& name, const std::string& value) {
  label(name);
  ImGui::TextWrapped("%s", value.c_str());
}

inline void warning(const std::string& text) {
  if (text.empty()) return;
  ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(255, 130, 110, 255));
  ImGui::TextWrapped("%s", text.c_str());
  ImGui::PopStyleColor();
}

/// Explains the widget before it.
inline void tooltip(const std::string& text) {
  if (!ImGui::IsItemHovered() || ImGui::IsAnyItemActive()) return;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(22 * ImGui::GetFontSize());
  ImGui::TextUnformatted(text.c_str());
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

inline bool section(const char* title) {
  ImGui::Spacing();
  return ImGui::CollapsingHeader(title, ImGuiTreeNodeFlags_DefaultOpen);
}

}  // namespace starling::app::widgets
