#include "app/viewer/panel/library.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/viewer/panel/widgets.hpp"

namespace starling::app {
namespace {

namespace fs = std::filesystem;

constexpr std::array<int, 8> gallery_sizes{0,       10'000,    30'000,    100'000,
                                           300'000, 1'000'000, 3'000'000, 10'000'000};

std::string size_in_words(int count) {
  return count == 0 ? "the scene's own size" : fmt::format("{} particles", count);
}

}  // namespace

void open_in(Runner& runner, const std::string& input, const std::vector<std::string>& overrides) {
  runner.ask([=](Session& session) { session.open(input, overrides); });
}

Library::Library(sim::Device device) : size_choice_(device == sim::Device::cpu ? 1 : 0) { list("."); }

void Library::show(Runner& runner) {
  ImGui::SetNextItemWidth(-1);
  if (ImGui::InputTextWithHint("##path", "Type a path, or drop a file on the window", typed_path_.data(),
                               typed_path_.size(),
                               ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll)) {
    open_in(runner, typed_path_.data());
  }
  if (widgets::section("Gallery")) show_gallery(runner);
  if (widgets::section("Files")) show_files(runner);
}

void Library::show_gallery(Runner& runner) {
  ImGui::SetNextItemWidth(-1);
  if (ImGui::BeginCombo("##size", size_in_words(gallery_sizes[size_choice_]).c_str())) {
    for (std::size_t choice = 0; choice < gallery_sizes.size(); ++choice) {
      if (ImGui::Selectable(size_in_words(gallery_sizes[choice]).c_str(), choice == size_choice_))
        size_choice_ = choice;
    }
    ImGui::EndCombo();
  }
  if (!ImGui::BeginTable("gallery", 2)) return;
  for (const std::string& name : sim::built_in_scene_names()) {
    ImGui::TableNextColumn();
    if (ImGui::Selectable(name.c_str(), name == runner.status().scene->name)) {
      const int count = gallery_sizes[size_choice_];
      open_in(runner, name,
              count > 0 ? std::vector{fmt::format("generate.count={}", count)} : std::vector<std::string>{});
    }
    widgets::tooltip(sim::describe_built_in_scene(name));
  }
  ImGui::EndTable();
}

void Library::show_files(Runner& runner) {
  ImGui::TextWrapped("%s", folder_.c_str());
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Entry entry = entries_[i];
    ImGui::PushID(static_cast<int>(i));
    // Apart from its label, so that no name can be taken for one of ImGui's own marks.
    const bool is_chosen = ImGui::Selectable("");
    ImGui::SameLine(1);
    ImGui::Text("%s%s", entry.name.c_str(), entry.is_folder ? "/" : "");
    ImGui::PopID();
    if (!is_chosen) continue;
    if (entry.is_folder) {
      list(folder_ / entry.name);
    } else {
      open_in(runner, (folder_ / entry.name).string());
    }
  }
}

void Library::list(const fs::path& folder) {
  constexpr std::size_t most_entries = 2000;
  std::error_code unreadable;
  folder_ = fs::canonical(folder, unreadable);
  entries_ = {{"..", true}};
  for (fs::directory_iterator entry(folder_, unreadable);
       entry != fs::directory_iterator() && entries_.size() < most_entries; entry.increment(unreadable)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.')) entries_.push_back({name, entry->is_directory(unreadable)});
  }
  std::ranges::sort(entries_, {}, [](const Entry& entry) { return std::pair{!entry.is_folder, entry.name}; });
}

}  // namespace starling::app
