#include "sim/io/cooling_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/io/storage/file_error.hpp"
#include "sim/io/storage/hdf5.hpp"
#include "sim/io/text/numbers.hpp"
#include "sim/io/text/table_top.hpp"

namespace starling::sim::detail {
namespace {

BackgroundTable::Row background_row(std::string_view line, std::uint64_t number, NumberReader& reader) {
  const auto require = [&](bool holds, const char* what) {
    if (!holds) throw std::runtime_error(fmt::format("line {}: {}", number, what));
  };
  constexpr const char* layout =
      "a TREECOOL row has seven numbers, none negative: log10(1 + z), three rates of ionisation and three of "
      "heating";
  const Cells cells = cells_of(line, separator_of_row(line).value_or(' '));
  std::array<double, 7> row{};
  require(cells.size() == row.size(), layout);
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] = reader.read(cells[i]).value_or(-1);
    require(std::isfinite(row[i]) && row[i] >= 0, layout);
  }
  require(row[0] < 4, "the first column must be log10(1 + z), and not z");
  require(std::max({row[1], row[2], row[3]}) < 1 &&
              std::max({row[4], row[5], row[6]}) < 1e-9 * (row[1] + row[2] + 1e-30),
          "the rates must be those of ionisation in 1/s, and then those of heating in erg/s");
  return {row[0], {{row[1], row[2], row[3]}, {row[4], row[5], row[6]}}};
}

std::vector<double> rates_in(const hdf5::Object& dataset, const MetalTable& table) {
  std::vector<hsize_t> shape{table.log_hydrogen.size(), table.redshifts.size(), table.log_kelvin.size()};
  const hsize_t size = shape[0] * shape[1] * shape[2];
  if (dataset.shape().size() == 2 && shape[1] == 1) shape.erase(shape.begin() + 1);
  if (dataset.shape() != shape || size == 0 || !dataset.is_stored())
    throw std::runtime_error(
        "the shape of its metals' rates is not that of their Parameter1, Parameter2 and Temperature");
  std::vector<double> rates(size);
  dataset.read(std::span(rates));
  if (!std::ranges::all_of(rates, [](double rate) { return rate >= 0 && rate < 1e-6; }))
    throw std::runtime_error("its metals' rates must be in erg cm^3/s, and not negative");
  return rates;
}

}  // namespace

BackgroundTable read_background_table(const std::filesystem::path& path) {
  return naming_file(path, [&] {
    BackgroundTable table;
    Lines lines(path);
    NumberReader reader;
    while (const std::optional<std::string_view> line = lines.next()) {
      if (is_empty_row(*line) || is_comment(*line) || (table.rows.empty() && !separator_of_row(*line)))
        continue;
      const BackgroundTable::Row row = background_row(*line, lines.number(), reader);
      if (row.rates == Background{}) break;
      if (!table.rows.empty() && row.log_stretch <= table.rows.back().log_stretch)
        throw std::runtime_error(
            fmt::format("line {}: log10(1 + z) must rise from row to row", lines.number()));
      table.rows.push_back(row);
    }
    reader.require_clear_commas();
    if (table.rows.empty()) throw std::runtime_error("it has no rows of a TREECOOL table");
    return table;
  });
}

MetalTable read_metal_table(const std::filesystem::path& path) {
  return naming_file(path, [&] {
    const hdf5::Object file = hdf5::Object::open_file(path);
    const std::optional<hdf5::Object> rates = file.child("CoolingRates");
    const std::optional<hdf5::Object> metals = rates ? rates->child("Metals") : std::nullopt;
    const std::optional<hdf5::Object> cooling = metals ? metals->child("Cooling") : std::nullopt;
    if (!cooling) throw std::runtime_error("it has no CoolingRates/Metals/Cooling, as Grackle's tables do");
    MetalTable table{cooling->numbers("Parameter1"),
                     cooling->shape().size() == 3 ? cooling->numbers("Parameter2") : std::vector{0.0},
                     cooling->numbers("Temperature"),
                     {},
                     {}};
    for (double& kelvin : table.log_kelvin) kelvin = std::log10(kelvin);
    for (const std::vector<double>& axis : {table.log_hydrogen, table.redshifts, table.log_kelvin}) {
      if (!std::ranges::all_of(axis, [](double value) { return std::isfinite(value); }) ||
          std::ranges::adjacent_find(axis, std::greater_equal{}) != axis.end())
        throw std::runtime_error("its Parameter1, Parameter2 and Temperature must each rise");
    }
    table.cooling = rates_in(*cooling, table);
    if (table.log_kelvin.back() < 2)
      throw std::runtime_error("its Temperature must be in kelvin, and no logarithm");
    if (const std::optional<hdf5::Object> heating = metals->child("Heating"))
      table.heating = rates_in(*heating, table);
    return table;
  });
}

}  // namespace starling::sim::detail
