#include "sim/io/spectrum_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/host/words.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/io/text/lines.hpp"
#include "sim/io/text/numbers.hpp"

namespace starling::sim::detail {
namespace {

/// Where a header has put k and P, among how many columns.
struct SpectrumColumns {
  std::size_t k = 0;
  std::size_t power = 1;
  std::size_t count = 2;

  /// A line counts as a header if just one of its cells begins with each letter. Prose with one comma would
  /// fit rows of two numbers, so two cells must be short.
  static SpectrumColumns named_in(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of("#%! \t"), line.size()));
    for (const char separator : separators) {
      const Cells cells = cells_of(line, separator);
      const auto only = [&](std::string_view letter) {
        const auto begins = [&](std::string_view cell) {
          const std::string_view name =
              trim(cell.substr(0, std::min(cell.find_first_of("[("), cell.find(" in "))));
          return name.find_first_of(letter) == 0 && (cells.size() > 2 || std::ranges::count(name, ' ') < 2);
        };
        return std::ranges::count_if(cells, begins) == 1
                   ? static_cast<std::size_t>(std::ranges::find_if(cells, begins) - cells.begin())
                   : cells.size();
      };
      const SpectrumColumns named{only("kK"), only("pP"), cells.size()};
      if (std::max(named.k, named.power) < cells.size()) return named;
    }
    return {};
  }
};

/// Empty unless it is a row of the header's columns, or of numbers alone. Then it is k, P and any other
/// numbers.
std::vector<double> row_of_numbers(std::string_view line, const SpectrumColumns& header,
                                   NumberReader& reader) {
  for (const char separator : separators) {
    Cells cells = cells_of(line, separator);
    if (cells.size() == header.count) cells = {cells[header.k], cells[header.power]};
    if (cells.size() < 2 || !std::ranges::all_of(cells, is_number)) continue;
    std::vector<double> row;
    for (const std::string_view cell : cells) row.push_back(reader.read(cell).value_or(0));
    return row;
  }
  return {};
}

std::map<double, double> power_by_k(const std::filesystem::path& path) {
  std::map<double, double> table;
  std::array<std::vector<double>, 2> columns;
  Lines lines(path);
  NumberReader reader;
  SpectrumColumns header;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (line->find_first_not_of(" \t,;\"#") == std::string_view::npos) continue;
    const std::vector<double> row =
        is_comment(*line) ? std::vector<double>{} : row_of_numbers(*line, header, reader);
    if (row.empty() && table.empty()) header = SpectrumColumns::named_in(*line);
    if (row.empty() && (table.empty() || is_comment(*line))) continue;
    const auto require = [&](bool holds, std::string_view rule) {
      if (!holds) throw std::runtime_error(fmt::format("line {}: {}", lines.number(), rule));
    };
    require(
        row.size() == 2,
        "a spectrum has just two numbers a row, unless a header names them: k in h/Mpc, and P in (Mpc/h)^3");
    require(row[0] > 0 && row[1] > 0 && std::isfinite(row[0] + row[1]),
            "k and P must be finite and above zero, and not logarithms");
    require(table.try_emplace(row[0], row[1]).first->second == row[1],
            "this k came before with another P; give the spectrum at z = 0 alone");
    for (const std::size_t i : {0, 1}) columns.at(i).push_back(row[i]);
  }
  reader.require_clear_commas();
  if (table.size() < 2) throw std::runtime_error("a spectrum needs at least two rows of k and P");
  const auto is_in_order = [](const std::vector<double>& column) {
    return std::ranges::is_sorted(column) || std::ranges::is_sorted(column, std::greater{});
  };
  if (!is_in_order(columns[0]) && is_in_order(columns[1]))
    throw std::runtime_error(
        "its k rises and falls while its P is in order; put k first, or name both in a header");
  return table;
}

}  // namespace

std::map<double, double> read_spectrum_table(const std::filesystem::path& path) {
  return naming_file(path, [&] { return power_by_k(path); });
}

}  // namespace starling::sim::detail
