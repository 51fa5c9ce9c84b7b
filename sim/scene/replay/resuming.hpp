// The scene of a run that goes on from a checkpoint, and how to tell that a command means the same run.
#pragma once

#include <string>
#include <vector>

#include "sim/io/checkpoint/checkpoint.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim {

/// What the user asked for, apart from what may change on the way: the end, the output and the pictures,
/// what the input files are called, and changes that are still to come.
class RunIdentity {
 public:
  /// Takes the input files' checksums, but reads no particles. Only the first rank does, and only it may
  /// compare or write the text.
  RunIdentity(const std::string& input, const std::vector<std::string>& overrides,
              const detail::Communicator& ranks = {});
  /// Of a run that no command can repeat.
  explicit RunIdentity(std::string line) : fixed_lines_(std::move(line) + "\n") {}

  /// A line for each key, up to this step.
  [[nodiscard]] std::string text(std::uint64_t step) const;

  /// The first thing in which an earlier run's text differs, such as "has gas.gamma = 1.4". Empty if none.
  [[nodiscard]] std::string difference_from(const std::string& earlier, std::uint64_t step) const;

  /// Keeps what an earlier run's text says of input files that have since been deleted.
  void remember_inputs_of(const std::string& earlier);

  /// With no particles: those are in the checkpoint.
  [[nodiscard]] Scene scene_after(const Checkpoint& checkpoint) const;

 private:
  struct InputFile {
    std::string key;
    std::string path;
    std::string content;  ///< Empty if it cannot be read.
  };

  Scene given_;
  std::vector<InputFile> files_;
  std::string fixed_lines_;
};

}  // namespace starling::sim
