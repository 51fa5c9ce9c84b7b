// The few pieces that the panel's sections are made of.
#pragma once

#include <imgui.h>

#include <string>

namespace starling::app::widgets {

inline constexpr ImU32 amber = IM_COL32(240, 190, 120, 255);

/// Keeps the widgets within its lifetime apart from others of the same names.
class Scope {
 public:
  explicit Scope(std::string_view name) { ImGui::PushID(("scope " + std::string(name)).c_str()); }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { ImGui::PopID(); }
};

/// A table of labels and values. It ends with its scope; fill it only if it converts to true.
class Rows {
 public:
  explicit Rows(const char* name, float labels_share = 0.37F) : open_(ImGui::BeginTable(name, 2)) {
    if (open_)
      ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, labels_share * ImGui::GetWindowWidth());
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

inline void coloured_text(const std::string& text, ImU32 colour) {
  if (text.empty()) return;
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::TextWrapped("%s", text.c_str());
  ImGui::PopStyleColor();
}

inline void hint(const std::string& text) { coloured_text(text, ImGui::GetColorU32(ImGuiCol_TextDisabled)); }
inline void warning(const std::string& text) { coloured_text(text, IM_COL32(255, 130, 110, 255)); }

enum class Beside : bool { text, frame };

/// Starts a row and moves to its second column.
inline void label(const std::string& text, Beside beside = Beside::text) {
  ImGui::TableNextRow();
  ImGui::TableNextColumn();
  if (beside == Beside::frame) ImGui::AlignTextToFramePadding();
  hint(text);
  ImGui::TableNextColumn();
}

inline void fact(const std::string& name, const std::string& value) {
  label(name);
  ImGui::TextWrapped("%s", value.c_str());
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

inline bool section(const std::string& title, bool starts_open = true) {
  ImGui::Spacing();
  return ImGui::CollapsingHeader(title.c_str(), starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
}

}  // namespace starling::app::widgets
