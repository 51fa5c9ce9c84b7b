// The one table of scene keys. It drives scene files, `--set`, the viewer's panel and the reference page.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/particles/types.hpp"
#include "sim/scene/recipe.hpp"

namespace starling::sim {

/// The finite numbers from `lowest` to `highest`, both included. Either may be infinite.
struct Range {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool contains(double value) const;
  [[nodiscard]] std::string describe() const;  ///< Such as "from 16 to 512" or "0 or more".
};

/// Where a key's value lives, and so its type: a number, one for each particle type, a whole number or text.
using Field = std::variant<double*, PerType<double>*, std::uint64_t*, std::string*>;

struct Parameter {
  std::string_view key;
  Field (*field)(Recipe&);
  std::string_view unit = {};  ///< "length", "time" and so on, in the scene's units. Empty for pure numbers.
  Range range = {};
  std::string_view chosen_default = {};  ///< In words, where the default is not the value in a new Recipe.
  std::string_view help;
  bool live = false;  ///< Part of Settings, and safe to change during a run.

  /// The real numbers that this key sets. None for text and whole numbers.
  [[nodiscard]] std::span<double> numbers(Recipe& recipe) const;

  /// Throws a message that names the range, unless the value is in it.
  void check(double value) const;

  /// A live parameter's value: one number, or one for each particle type.
  [[nodiscard]] std::vector<double> read(const Settings& settings) const;

  /// Sets number `index` of a live parameter, once it is checked.
  void write(Settings& settings, std::size_t index, double value) const;
};

std::span<const Parameter> parameters();

}  // namespace starling::sim
