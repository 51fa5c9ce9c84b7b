// The panel's tab for choosing what to look at: built-in scenes, files and finished runs.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "app/viewer/session/runner.hpp"

namespace starling::app {

class Library {
 public:
  explicit Library(sim::Device device);

  void show(Runner& runner);

 private:
  struct Entry {
    std::string name;
    bool is_folder;
  };

  void show_gallery(Runner& runner);
  void show_files(Runner& runner);
  void list(const std::filesystem::path& folder);

  std::array<char, 4096> typed_path_{};
  std::size_t size_choice_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
};

void open_in(Runner& runner, const std::string& input, const std::vector<std::string>& overrides = {});

}  // namespace starling::app
