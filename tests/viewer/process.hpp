// Other programs that a test starts and watches, and waiting for what they do.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/scratch.hpp"

namespace starling::tests {

/// Polls until the condition holds. It gives up only after far longer than a loaded machine needs.
bool eventually(const std::function<bool()>& condition);

/// Ends the program, if it is still running, when it goes.
class Process {
 public:
  /// Each of `environment` is NAME=VALUE, or a NAME to remove.
  explicit Process(std::vector<std::string> command, const std::vector<std::string>& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  bool running();
  /// Waits for the end. A program killed by a signal gives its negative; one that hangs gives nothing.
  std::optional<int> exit_code();

  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] std::string output() const { return content_of(files_ / "output"); }
  [[nodiscard]] std::string errors() const { return content_of(files_ / "errors"); }

 private:
  Scratch files_;
  pid_t id_ = 0;
  std::optional<int> exit_code_;
};

}  // namespace starling::tests
