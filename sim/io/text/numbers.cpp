#include "sim/io/text/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "sim/host/words.hpp"

namespace starling::sim::detail {
namespace {

template <class Number>
std::optional<Number> read_whole_of(std::string_view cell) {
  Number number{};
  const auto [end, fault] = std::from_chars(cell.begin(), cell.end(), number);
  return fault == std::errc{} && end == cell.end() ? std::optional(number) : std::nullopt;
}

/// As in "12,345".
bool could_group_thousands(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.front() != '0' && cell.size() == comma + 4 &&
         whole_number(cell.substr(comma + 1));
}

}  // namespace

std::optional<double> NumberReader::read(std::string_view cell) {
  has_point_ = has_point_ || cell.find('.') != std::string_view::npos;
  const std::optional<double> number = read_whole_of<double>(cell);
  return number ? number : read_unusual(cell);
}

std::optional<double> NumberReader::read_unusual(std::string_view cell) {
  std::string usual(cell.starts_with('+') ? cell.substr(1) : cell);
  if (constexpr std::string_view typeset_minus = "\xE2\x88\x92"; usual.starts_with(typeset_minus)) {
    usual.replace(0, typeset_minus.size(), "-");
  }
  if (usual.find(',') != std::string::npos) {
    has_decimal_comma_ = has_decimal_comma_ || !could_group_thousands(usual);
    if (first_with_comma_.empty()) first_with_comma_ = excerpt(cell);
  }
  std::ranges::replace(usual, ',', '.');
  std::ranges::replace_if(usual, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  return read_whole_of<double>(usual);
}

void NumberReader::require_clear_commas() const {
  if (first_with_comma_.empty() || (has_decimal_comma_ && !has_point_)) return;
  throw std::runtime_error(fmt::format(
      "the comma in \"{}\" could be a decimal mark or separate thousands{}; write every number with "
      "a decimal point and no commas",
      first_with_comma_, has_point_ ? ", as other numbers have points" : ""));
}

}  // namespace starling::sim::detail
