// A folder for a test's own files, and a check on the messages that users get.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace starling::tests {

/// A fresh folder that goes, with all in it, when this does.
class Scratch {
 public:
  Scratch() {
    std::string name = (std::filesystem::temp_directory_path() / "starling-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) {
      throw std::runtime_error("cannot create " + name);
    }
    folder_ = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }

  std::filesystem::path write(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name, std::ios::binary) << content;
    return folder_ / name;
  }

 private:
  std::filesystem::path folder_;
};

inline std::string content_of(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

inline testing::AssertionResult mentions(const std::string& text, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (text.find(word) == std::string::npos) {
      return testing::AssertionFailure() << '"' << text << "\" does not mention \"" << word << '"';
    }
  }
  return testing::AssertionSuccess();
}

/// Whether `work` throws a message of one line that has all of `words`.
template <class Work>
testing::AssertionResult is_refused(const Work& work, const std::vector<std::string>& words) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    if (message.find('\n') != std::string::npos) {
      return testing::AssertionFailure() << "more than one line: " << message;
    }
    return mentions(message, words);
  }
  return testing::AssertionFailure() << "it was accepted";
}

}  // namespace starling::tests
