#include "sim/io/material_table_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "sim/host/words.hpp"
#include "sim/io/storage/checksum.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/io/text/numbers.hpp"
#include "sim/io/text/table_top.hpp"

namespace starling::sim::detail {
namespace {

/// From the first line that holds the two sizes.
std::vector<double> numbers_of_table(const std::filesystem::path& path) {
  Lines lines(path);
  NumberReader reader;
  std::vector<double> numbers;
  Cells cells;
  char separator = ' ';
  while (const std::optional<std::string_view> line = lines.next()) {
    if (is_empty_row(*line) || is_comment(*line)) continue;
    if (numbers.empty()) {
      const auto* const found = std::ranges::find_if(separators, [&](char tried) {
        split_cells(*line, tried, cells);
        return cells.size() == 2 && is_number(cells[0]) && is_number(cells[1]);
      });
      if (found == separators.end()) continue;  // a title, or the date
      separator = *found;
    }
    split_cells(*line, separator, cells);
    for (const std::string_view cell : cells) {
      // The table of hydrogen has an infinite energy, which the next temperature's replaces.
      const double number = reader.read(cell).value_or(NAN);
      if (std::isnan(number))
        throw std::runtime_error(fmt::format("line {}: \"{}\" is no number", lines.number(), excerpt(cell)));
      numbers.push_back(std::min(number, std::numeric_limits<double>::max()));
    }
  }
  reader.require_clear_commas();
  return numbers;
}

/// Older tables start at zero, which has no logarithm.
void append_axis(std::span<double> axis, const char* name, std::vector<float>& logarithms) {
  if (axis[0] == 0) axis[0] = 1e-5 * axis[1];
  if (!(axis[0] > 0) || axis.back() > 1e30 || !std::ranges::is_sorted(axis) || axis.front() == axis.back())
    throw std::runtime_error(fmt::format("its {} must rise, and lie from 0 to 1e30", name));
  for (const double value : axis) logarithms.push_back(static_cast<float>(std::log(value)));
}

}  // namespace

MaterialTable read_material_table(const std::filesystem::path& path) {
  return naming_file(path, [&] {
    constexpr std::size_t columns = 4;
    std::vector<double> numbers = numbers_of_table(path);
    const auto is_size = [](double size) { return size >= 2 && size <= 1e4 && size == std::floor(size); };
    if (numbers.empty() || !is_size(numbers[0]) || !is_size(numbers[1]))
      throw std::runtime_error(
          "it is no SESAME-style table: no line gives its numbers of densities and temperatures, from 2 to "
          "10,000");
    MaterialTable table{
        static_cast<Index>(numbers[0]), static_cast<Index>(numbers[1]), {}, checksum_of(path, 0)};
    const std::size_t densities = table.densities;
    const std::size_t temperatures = table.temperatures;
    const std::size_t first_row = 2 + densities + temperatures;
    if (const std::size_t wanted = first_row + columns * densities * temperatures; numbers.size() != wanted) {
      throw std::runtime_error(
          fmt::format("a table of {} densities and {} temperatures, with u, P, c and s for each pair, has {} "
                      "numbers, but this has {}",
                      densities, temperatures, wanted, numbers.size()));
    }
    append_axis(std::span(numbers).subspan(2, densities), "densities", table.logarithms);
    append_axis(std::span(numbers).subspan(2 + densities, temperatures), "temperatures", table.logarithms);

    for (std::size_t column = 0; column < 3; ++column) {
      const auto node = [&](std::size_t density, std::size_t temperature) -> double& {
        return numbers[first_row + columns * (temperature * densities + density) + column];
      };
      double least = HUGE_VAL;
      for (std::size_t density = 0; density < densities; ++density) {
        for (std::size_t temperature = temperatures; temperature-- > 0;) {
          double& value = node(density, temperature);
          if (column == 0 && temperature + 1 < temperatures)
            value = std::min(value, node(density, temperature + 1));
          if (value > 0) least = std::min(least, value);
        }
      }
      if (least == HUGE_VAL)
        throw std::runtime_error(
            "its energies, pressures and sound speeds must each have a value above zero");
      for (std::size_t density = 0; density < densities; ++density) {
        for (std::size_t temperature = 0; temperature < temperatures; ++temperature)
          table.logarithms.push_back(
              static_cast<float>(std::log(std::max({node(density, temperature), 1e-3 * least, 1e-300}))));
      }
    }
    return table;
  });
}

}  // namespace starling::sim::detail
