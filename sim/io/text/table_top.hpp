// What stands above the rows of a text table: a title, comments, the header and a row of units. The header is
// the last line before the numbers that names x, y and z.
#pragma once

#include <string>
#include <vector>

#include "sim/io/text/columns.hpp"
#include "sim/io/text/lines.hpp"

namespace starling::sim::detail {

/// The separator that splits a line into a row of numbers. None for a line that is mostly not numbers, such
/// as a title.
std::optional<char> separator_of_row(std::string_view line);

/// Counts comment lines that look like rows, for a warning: their first cell may be a name such as "#1".
struct CommentedRows {
  std::uint64_t count = 0;
  std::uint64_t first = 0;

  void add(std::string_view comment, std::uint64_t number) {
    if (separator_of_row(comment) && count++ == 0) first = number;
  }
};

struct TableTop {
  TableColumns columns;
  std::string first_row;
  char separator;
  CommentedRows commented;
  std::vector<std::string> notes;  ///< Warnings about lines or units that were ignored.
};

/// Reads up to the first row. Throws if there is none, or its columns have no names.
TableTop read_top(Lines& lines, const ReadOptions& options);

inline bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(" \t,;\"") == std::string_view::npos;
}

}  // namespace starling::sim::detail
