#include "sim/io/star_profile_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/host/words.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/io/text/numbers.hpp"
#include "sim/io/text/table_top.hpp"

namespace starling::sim::detail {
namespace {

struct ProfileColumn {
  std::size_t place;
  bool is_logarithm;
};

/// A unit in brackets after the name is of no account.
std::optional<ProfileColumn> column_named(const Cells& cells, std::string_view plain,
                                          std::string_view logarithmic) {
  for (std::size_t place = 0; place < cells.size(); ++place) {
    const std::string name = lower_case(trim(cells[place].substr(0, cells[place].find_first_of("(["))));
    if (is_listed(name, plain) || is_listed(name, logarithmic))
      return ProfileColumn{place, !is_listed(name, plain)};
  }
  return std::nullopt;
}

struct ProfileHeader {
  char separator;
  std::size_t width;
  ProfileColumn radius;
  ProfileColumn density;
};

std::optional<ProfileHeader> header_in(std::string_view line) {
  if (is_comment(line)) line.remove_prefix(line.find_first_of("#%!") + 1);
  for (const char separator : separators) {
    Cells cells = cells_of(line, separator);
    std::erase_if(cells,
                  [](std::string_view cell) { return cell.starts_with('(') || cell.starts_with('['); });
    const auto radius = column_named(cells, " r radius radius_cm ", " logr log_r ");
    const auto density = column_named(cells, " rho density ", " logrho log_rho ");
    if (radius && density) return ProfileHeader{separator, cells.size(), *radius, *density};
  }
  return std::nullopt;
}

/// A row of units may come before the first. A spreadsheet's #N/A is no comment.
bool is_row(std::string_view line, const ProfileHeader& header, bool is_first) {
  const Cells cells = cells_of(line, header.separator);
  const bool has_number = std::ranges::any_of(cells, is_number);
  if (is_comment(line)) return has_number && cells.size() == header.width && cells.front().size() > 1;
  return has_number || !(is_first || is_empty_row(line));
}

DensityAtRadius row_in(std::string_view line, const ProfileHeader& header, std::uint64_t number,
                       NumberReader& reader) {
  const Cells cells = cells_of(line, header.separator);
  const auto value_in = [&](const ProfileColumn& column) {
    const double value = cells.size() == header.width ? reader.read(cells[column.place]).value_or(NAN) : NAN;
    const double plain = column.is_logarithm ? std::pow(10, value) : value;
    if (!std::isfinite(plain) || plain < 0)
      throw std::runtime_error(
          fmt::format("line {}: a row needs {} cells, with a radius and a density that are not negative",
                      number, header.width));
    return plain;
  };
  return {value_in(header.radius), value_in(header.density)};
}

}  // namespace

std::vector<DensityAtRadius> read_star_profile(const std::filesystem::path& path) {
  return naming_file(path, [&] {
    Lines lines(path);
    std::optional<ProfileHeader> header;
    NumberReader reader;
    std::vector<DensityAtRadius> rows;
    while (const std::optional<std::string_view> line = lines.next()) {
      if (const std::optional<ProfileHeader> named = rows.empty() ? header_in(*line) : std::nullopt) {
        header = named;
      } else if (header && is_row(*line, *header, rows.empty())) {
        rows.push_back(row_in(*line, *header, lines.number(), reader));
      }
    }
    reader.require_clear_commas();
    if (!header)
      throw std::runtime_error(
          "no line names its columns of radius (r, radius or logR) and density (rho, density or logRho)");
    if (rows.size() < 3) throw std::runtime_error("a profile needs at least three rows");
    if (rows.front().radius > rows.back().radius) std::ranges::reverse(rows);
    if (!std::ranges::is_sorted(rows, {}, &DensityAtRadius::radius) ||
        rows.front().radius == rows.back().radius)
      throw std::runtime_error("its radii must rise or fall from row to row");
    if (std::ranges::find(rows.begin(), rows.end() - 1, 0.0, &DensityAtRadius::density) != rows.end() - 1)
      throw std::runtime_error("only its outermost density may be zero");
    return rows;
  });
}

}  // namespace starling::sim::detail
