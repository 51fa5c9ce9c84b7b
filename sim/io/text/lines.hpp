// The lines of a text file, and the cells of a line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling::sim::detail {

/// Reads a piece at a time, so its memory does not grow with the file. Takes any system's line ends.
class Lines {
 public:
  explicit Lines(const std::filesystem::path& path);

  /// Valid until the next call. Throws for a line of over 64 kB.
  std::optional<std::string_view> next();

  /// Of the latest line, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  /// Where the next line begins in the file.
  [[nodiscard]] std::uint64_t offset() const { return dropped_ + start_; }

 private:
  void refill();

  std::ifstream stream_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::uint64_t number_ = 0;
  std::uint64_t dropped_ = 0;
};

using Cells = std::vector<std::string_view>;

/// A space stands for any run of spaces and tabs. Cells lose their padding and quotes, and empty ones at the
/// end are dropped.
void split_cells(std::string_view line, char separator, Cells& cells);

inline Cells cells_of(std::string_view line, char separator) {
  Cells cells;
  split_cells(line, separator, cells);
  return cells;
}

/// In the order in which to try them: a comma may be a decimal mark, and a space may be padding.
inline constexpr std::string_view separators = ";\t, ";

inline bool is_comment(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t\"");
  return first != std::string_view::npos &&
         std::string_view("#%!").find(line[first]) != std::string_view::npos;
}

}  // namespace starling::sim::detail
