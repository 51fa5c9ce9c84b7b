#include "sim/cosmology/linear_spectrum.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>
#include <stdexcept>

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

  /// A line counts as a header if just one of its cells begins with each letter.
  static SpectrumColumns named_in(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of("#%! \t"), line.size()));
    for (const char separator : separators) {
      const Cells cells = cells_of(line, separator);
      const auto only = [&](std::string_view letter) {
        const auto begins = [&](std::string_view cell) { return cell.find_first_of(letter) == 0; };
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

std::map<double, double> read_power_by_k(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) throw std::runtime_error("no such file");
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

LinearSpectrum LinearSpectrum::eisenstein_hu(const CosmologySettings& cosmology, double spectral_index) {
  LinearSpectrum spectrum;
  for (int row = -3000; row <= 3000; ++row) {
    const double log_k = row / 200.0;
    spectrum.log_k_.push_back(log_k);
    spectrum.log_power_.push_back(spectral_index * log_k +
                                  2 * std::log(std::abs(eisenstein_hu_transfer(std::exp(log_k), cosmology))));
  }
  return spectrum;
}

LinearSpectrum LinearSpectrum::read(const std::filesystem::path& path) {
  LinearSpectrum spectrum;
  for (const auto& [k, power] : naming_file(path, [&] { return read_power_by_k(path); })) {
    spectrum.log_k_.push_back(std::log(k));
    spectrum.log_power_.push_back(std::log(power));
  }
  return spectrum;
}

double LinearSpectrum::operator()(double k) const {
  const double log_k = std::log(k);
  const auto row = std::upper_bound(log_k_.begin() + 1, log_k_.end() - 1, log_k) - log_k_.begin();
  return std::exp(std::lerp(log_power_[row - 1], log_power_[row],
                            (log_k - log_k_[row - 1]) / (log_k_[row] - log_k_[row - 1])));
}

double LinearSpectrum::least_k() const { return std::exp(log_k_.front()); }
double LinearSpectrum::most_k() const { return std::exp(log_k_.back()); }

double LinearSpectrum::sigma8() const {
  constexpr int steps = 20'000;
  const double step = (log_k_.back() - log_k_.front()) / steps;
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    const double k = std::exp(log_k_.front() + (i + 0.5) * step);
    const double x = 8 * k;
    const double window = x < 1e-3 ? 1 : 3 * (std::sin(x) - x * std::cos(x)) / (x * x * x);
    sum += k * k * k * (*this)(k)*window * window;
  }
  return std::sqrt(sum * step / 2) / std::numbers::pi;
}

void LinearSpectrum::scale_to(double wanted_sigma8) {
  const double shift = 2 * std::log(wanted_sigma8 / sigma8());
  for (double& log_power : log_power_) log_power += shift;
}

}  // namespace starling::sim::detail
