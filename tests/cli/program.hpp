// Runs the real program from a shell, in a folder of its own and with no display.
#pragma once

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "tests/support/scratch.hpp"

namespace starling::tests {

struct Outcome {
  int status;
  std::string out;
  std::string error;
};

class Program : public testing::Test {
 protected:
  /// In `script`, the program is "$starling". It gets one thread: on a busy machine, small runs would spend
  /// their time waiting for the others.
  [[nodiscard]] Outcome shell(const std::string& script) const {
    const std::string command =
        "cd '" + scratch.folder().string() +
        "' && unset DISPLAY WAYLAND_DISPLAY && export OMP_NUM_THREADS=1 && starling='" STARLING_PROGRAM
        "' && { " +
        script + "; } >.out 2>.error";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return {WEXITSTATUS(status), content_of(scratch / ".out"), content_of(scratch / ".error")};
  }

  [[nodiscard]] Outcome starling(const std::string& arguments) const {
    return shell("\"$starling\" " + arguments);
  }

  [[nodiscard]] testing::AssertionResult succeeds(const std::string& arguments) const {
    const Outcome outcome = starling(arguments);
    return testing::AssertionResult(outcome.status == 0) << outcome.error;
  }

  /// Whether it prints nothing but one line on stderr that has all of `words`, and fails.
  [[nodiscard]] testing::AssertionResult refuses(const std::string& arguments,
                                                 const std::vector<std::string>& words,
                                                 int status = 1) const {
    const Outcome outcome = starling(arguments);
    if (outcome.status != status || !outcome.out.empty() || std::ranges::count(outcome.error, '\n') != 1) {
      return testing::AssertionFailure()
             << "status " << outcome.status << ": " << outcome.out << outcome.error;
    }
    return mentions(outcome.error, words);
  }

  Scratch scratch;
};

}  // namespace starling::tests
