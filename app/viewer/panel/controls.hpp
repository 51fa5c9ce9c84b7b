// A slider and a number field, a list or a tick box for an entry of the parameter table.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "sim/scene/keys/parameters.hpp"

namespace starling::app {

class Controls {
 public:
  /// One row of a `widgets::Rows`, for one of the key's numbers. Returns whether it changed the config.
  /// `typical` centres the slider if the value is zero and the range is open.
  bool show(const sim::Parameter& parameter, std::size_t index, const std::string& label,
            sim::SceneConfig& config, double typical = 0);

  /// Why the last value was refused. Empty if it was not.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

 private:
  struct Memory {
    double typical = 0;
    double typed = 0;
  };

  static double edit_number(const sim::Parameter& parameter, Memory& memory, double current);

  std::map<std::string, Memory> memories_;
  std::string refusal_;
};

/// "time.max_step" becomes "time max step".
std::string in_words(std::string_view key);

}  // namespace starling::app
