// A number field with its unit and a slider, a list or a tick box, for an entry of the parameter table.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "sim/scene/keys/parameters.hpp"

namespace starling::app {

class Controls {
 public:
  /// One row of a `widgets::Rows`, for one of the key's numbers. Returns whether it changed the config.
  /// `typical` gives the slider its scale if the value does not.
  bool show(const sim::Parameter& parameter, std::size_t index, const std::string& label,
            sim::SceneConfig& config, double typical = 1);

  /// A row for each of the key's numbers.
  bool show_all(const sim::Parameter& parameter, const std::string& label, sim::SceneConfig& config,
                double typical = 1);

  /// Why the last value was refused. Empty if it was not.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

  sim::Units units;
  /// Whether a list has this choice.
  std::function<bool(const sim::Parameter&, int choice)> offers = [](const sim::Parameter&, int) {
    return true;
  };

 private:
  struct Memory {
    double scale = 0;  ///< Of the slider and the unit, which stay as they are while it is held.
    std::array<char, 64> typed{};
  };

  double edit_number(const sim::Parameter& parameter, Memory& memory, double current);

  std::map<unsigned, Memory> memories_;
  std::string refusal_;
};

/// "time.max_step" becomes "time max step".
std::string in_words(std::string_view key);

}  // namespace starling::app
