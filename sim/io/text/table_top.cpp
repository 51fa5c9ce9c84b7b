#include "sim/io/text/table_top.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/io/readers/file_part.hpp"
#include "sim/io/text/numbers.hpp"

namespace starling::sim::detail {
namespace {

constexpr std::uint64_t most_lines_above_the_rows = 1000;

bool has_digit(std::string_view line) { return line.find_first_of("0123456789") != std::string_view::npos; }

/// Fortran lets negative numbers run together, and fills a field that is too narrow with stars.
bool is_garbled_row(std::string_view line) {
  return line.find_first_not_of("0123456789 \t.,;+-*eEdD") == std::string_view::npos && has_digit(line) &&
         std::ranges::count_if(line, [](char c) { return c == '.' || c == '*'; }) >= 3;
}

std::optional<TableColumns> columns_given_by(const ReadOptions& options) {
  std::string names = options.columns;
  if (names.empty()) return std::nullopt;
  if (names.starts_with('[') && names.ends_with(']')) names = names.substr(1, names.size() - 2);
  if (std::optional<TableColumns> columns = TableColumns::named_by(names)) return columns;
  throw std::runtime_error("input.columns must name x, y and z, as in mass,x,y,z,vx,vy,vz");
}

class TopReader {
 public:
  explicit TopReader(const ReadOptions& options) : given_(columns_given_by(options)) {}

  /// Whether the line stands above the rows.
  bool take(std::string_view line, std::uint64_t number) {
    if (is_empty_row(line)) return true;
    if (std::optional<TableColumns> named = TableColumns::named_by(line)) {
      if (!has_plain_header_ || !is_comment(line)) header_ = std::move(named);
      has_plain_header_ = has_plain_header_ || !is_comment(line);
      doubtful_ = {};
      return true;
    }
    if (takes_units(line)) return true;
    if (header_ && is_comment(line)) commented_.add(line, number);
    if (is_comment(line)) return true;
    // A plain header is one that is not a comment. Below it, any other line with a digit starts the rows, so
    // that a malformed row is reported and not skipped as a title.
    if (separator_of_row(line) || (has_plain_header_ && has_digit(line))) return false;
    if (doubtful_.number == 0 || is_garbled_row(line)) {
      const bool has_words = line.find_first_not_of(" \t,;|+-=_") != std::string_view::npos;
      if (has_digit(line) || (has_plain_header_ && has_words)) doubtful_ = {number, std::string(line)};
    }
    return true;
  }

  TableTop finish(std::string_view first_row) const {
    if (is_garbled_row(doubtful_.text)) {
      throw std::runtime_error(fmt::format(
          "line {}: \"{}\" is no row of separate numbers; mend it, or pass it with --set input.skip_rows={}",
          doubtful_.number, excerpt(doubtful_.text), doubtful_.number));
    }
    const char separator = separator_of_row(first_row).value_or(*std::ranges::find_if(
        separators, [&](char c) { return c == ' ' || first_row.find(c) != std::string_view::npos; }));
    const std::optional<TableColumns>& columns = given_ ? given_ : header_;
    if (!columns) {
      throw std::runtime_error(
          fmt::format("the table has no header that names x, y and z: name its {} columns, as in --set "
                      "input.columns=id,mass,x,y,z,vx,vy,vz, or pass lines of numbers above the header with "
                      "input.skip_rows",
                      cells_of(first_row, separator).size()));
    }
    TableTop top{*columns, std::string(first_row), separator, commented_, {}};
    if (given_ && header_ && !top.columns.take_units_of(*header_))
      top.notes.emplace_back("the table's own units do not suit input.columns, and are not used");
    if (doubtful_.number > 0) {
      top.notes.push_back(
          fmt::format("line {} is no row, and is skipped: {}", doubtful_.number, excerpt(doubtful_.text)));
    }
    return top;
  }

  [[nodiscard]] bool has_header() const { return header_.has_value(); }

 private:
  bool takes_units(std::string_view line) {
    std::optional<TableColumns> named = header_ ? header_ : given_;
    if (!named || !named->take_units(line)) return false;
    header_ = std::move(named);
    return true;
  }

  struct NumberedLine {
    std::uint64_t number = 0;
    std::string text;
  };

  std::optional<TableColumns> given_;
  std::optional<TableColumns> header_;
  bool has_plain_header_ = false;
  CommentedRows commented_;
  NumberedLine doubtful_;  ///< A skipped line that may be a bad row, since no header follows it.
};

}  // namespace

std::optional<char> separator_of_row(std::string_view line) {
  for (const char separator : separators) {
    const Cells cells = cells_of(line, separator);
    const auto numbers = std::ranges::count_if(cells, is_number);
    const auto filled = std::ranges::count_if(cells, [](std::string_view cell) { return !cell.empty(); });
    const bool is_split_too_little = std::ranges::any_of(cells, [](std::string_view cell) {
      const Cells words = cells_of(cell, ' ');
      return words.size() > 1 && std::ranges::all_of(words, is_number);
    });
    if (numbers >= 3 && 2 * numbers >= filled && !is_split_too_little) return separator;
  }
  return std::nullopt;
}

TableTop read_top(Lines& lines, const ReadOptions& options) {
  while (lines.number() < options.skip_rows) {
    if (!lines.next())
      throw std::runtime_error(
          fmt::format("it has only {} lines, fewer than input.skip_rows", lines.number()));
  }
  TopReader top(options);
  while (const std::optional<std::string_view> line = lines.next()) {
    if (!top.take(*line, lines.number())) return top.finish(*line);
    if (lines.number() - options.skip_rows > most_lines_above_the_rows) {
      throw std::runtime_error(
          fmt::format("it has no row of numbers within the limit of {} lines; pass a longer preamble with "
                      "input.skip_rows",
                      most_lines_above_the_rows));
    }
  }
  if (top.has_header()) throw std::runtime_error("the table has a header but no rows");
  throw std::runtime_error(options.skip_rows > 0 ? "it has no rows below those that input.skip_rows passes"
                                                 : std::string(unknown_format));
}

}  // namespace starling::sim::detail
