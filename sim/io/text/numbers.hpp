// Numbers as tables have them: with a point or a decimal comma, a plus sign, or Fortran's D for the exponent.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace starling::sim::detail {

class NumberReader {
 public:
  std::optional<double> read(std::string_view cell);

  /// Throws unless the numbers so far leave no doubt that their commas, if any, were decimal marks.
  void require_clear_commas() const;

 private:
  std::optional<double> read_unusual(std::string_view cell);

  bool has_point_ = false;
  bool has_decimal_comma_ = false;  ///< A comma was seen that cannot be a thousands separator.
  std::string first_with_comma_;
};

inline bool is_number(std::string_view cell) { return NumberReader().read(cell).has_value(); }

}  // namespace starling::sim::detail
