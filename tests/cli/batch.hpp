// Compares the folders of runs.
#pragma once

#include <set>

#include "tests/cli/program.hpp"

namespace starling::tests {

class Batch : public Program {
 protected:
  [[nodiscard]] std::set<std::string> files_in(const std::string& folder) const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(scratch / folder)) {
      names.insert(entry.path().filename());
    }
    return names;
  }

  /// Byte for byte, in all that does not hold a time from the wall's clock.
  void expect_same_run(const std::string& found, const std::string& expected) const {
    const auto results_in = [&](const std::string& folder) {
      std::set<std::string> names = files_in(folder);
      std::erase_if(names, [](const std::string& name) {
        return name.starts_with("checkpoint") || name == "summary.json";
      });
      return names;
    };
    ASSERT_EQ(results_in(found), results_in(expected));
    for (const std::string& name : results_in(found)) {
      EXPECT_TRUE(content_of(scratch / found / name) == content_of(scratch / expected / name)) << name;
    }
  }
};

}  // namespace starling::tests
