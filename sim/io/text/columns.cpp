#include "sim/io/text/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/io/text/lines.hpp"
#include "sim/units/quantity.hpp"

namespace starling::sim::detail {
namespace {

/// In the order of `Holds`. In lower case, without punctuation, and each between spaces.
constexpr std::array<std::string_view, 11> spellings{" x posx xpos positionx xposition rx ",
                                                     " y posy ypos positiony yposition ry ",
                                                     " z posz zpos positionz zposition rz ",
                                                     " vx velx xvel velocityx xvelocity ",
                                                     " vy vely yvel velocityy yvelocity ",
                                                     " vz velz zvel velocityz zvelocity ",
                                                     " m mass masses particlemass ",
                                                     " u internalenergy utherm ",
                                                     " id ids pid particleid particleids iord ",
                                                     " type ptype parttype particletype ",
                                                     " skip rho density h hsml smoothinglength "};

Holds held_under(std::string_view name) {
  std::string word = lower_case(name);
  std::erase_if(word, [](char c) { return std::string_view(" _.-").find(c) != std::string_view::npos; });
  if (word.empty()) return Holds::unneeded;
  const auto* found =
      std::ranges::find_if(spellings, [&](std::string_view list) { return is_listed(word, list); });
  return static_cast<Holds>(found - spellings.begin());
}

std::string_view without_brackets(std::string_view text) {
  const bool is_enclosed =
      (text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'));
  return is_enclosed ? text.substr(1, text.size() - 2) : text;
}

/// From "x", "x [kpc]", "x (kpc)" or "x_kpc".
TableColumn column_from(std::string_view cell) {
  if (const std::size_t bracket = cell.find_first_of("[("); bracket != std::string_view::npos) {
    const std::string_view name = trim(cell.substr(0, bracket));
    return {excerpt(name), held_under(name), std::string(without_brackets(cell.substr(bracket)))};
  }
  const std::size_t joint = cell.find('_');
  if (joint != std::string_view::npos && held_under(cell) == Holds::unknown &&
      (parse_unit(cell.substr(joint + 1)) || !doubt_about_unit(cell.substr(joint + 1)).empty())) {
    return {excerpt(cell.substr(0, joint)), held_under(cell.substr(0, joint)),
            std::string(cell.substr(joint + 1))};
  }
  return {excerpt(cell), held_under(cell)};
}

/// Splitting at blanks breaks up a heading such as "vx [km / s]". This joins its pieces again.
std::vector<std::string> with_units_rejoined(const Cells& cells) {
  std::vector<std::string> joined;
  std::ptrdiff_t open_brackets = 0;
  for (const std::string_view cell : cells) {
    if (!joined.empty() && (open_brackets > 0 || cell.starts_with('[') || cell.starts_with('('))) {
      joined.back().append(" ").append(cell);
    } else {
      joined.emplace_back(cell);
    }
    open_brackets += std::ranges::count_if(cell, [](char c) { return c == '[' || c == '('; }) -
                     std::ranges::count_if(cell, [](char c) { return c == ']' || c == ')'; });
  }
  return joined;
}

std::string_view without_comment_mark(std::string_view line) {
  return line.substr(std::min(line.size(), line.find_first_not_of("#%! ")));
}

Dimension dimension_of(Holds what) {
  if (what <= Holds::z) return dimension::length;
  if (what <= Holds::vz) return dimension::velocity;
  return what == Holds::mass ? dimension::mass : dimension::specific_energy;
}

bool suits(Holds what, std::string_view unit_name) {
  const std::optional<Unit> unit = parse_unit(unit_name);
  return what <= Holds::energy && unit && unit->dimension == dimension_of(what);
}

Unit unit_of(const TableColumn& column) {
  const std::optional<Unit> unit = parse_unit(column.unit);
  if (!unit || unit->dimension != dimension_of(column.holds)) {
    throw std::runtime_error(fmt::format(
        "\"{}\" is no unit that Starling knows for column {}{}; change it, or name the columns with --set "
        "input.columns=...",
        excerpt(column.unit), column.name, doubt_about_unit(column.unit)));
  }
  return *unit;
}

}  // namespace

std::optional<TableColumns> TableColumns::named_by(std::string_view line) {
  for (const char separator : separators) {
    const Cells cells = cells_of(without_comment_mark(line), separator);
    TableColumns table;
    for (const std::string& cell : separator == ' ' ? with_units_rejoined(cells)
                                                    : std::vector<std::string>(cells.begin(), cells.end())) {
      table.columns_.push_back(column_from(table.columns_.empty() ? without_comment_mark(cell) : cell));
    }
    if (table.has(Holds::x) && table.has(Holds::y) && table.has(Holds::z)) return table;
  }
  return std::nullopt;
}

bool TableColumns::has(Holds what) const {
  return std::ranges::count(columns_, what, &TableColumn::holds) > 0;
}

bool TableColumns::take_units(std::string_view line) {
  for (const char separator : separators) {
    Cells cells = cells_of(without_comment_mark(line), separator);
    if (cells.size() > columns_.size()) continue;
    cells.resize(columns_.size());
    // One unit that suits its column marks this as a line of units, so that an unknown unit elsewhere in it
    // is refused later. A comment might mention a unit by chance, so it needs two, or the unit of x.
    int evidence = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (suits(columns_[i].holds, without_brackets(cells[i])))
        evidence += columns_[i].holds == Holds::x || !is_comment(line) ? 2 : 1;
    }
    if (evidence < 2) continue;
    for (std::size_t i = 0; i < cells.size(); ++i) columns_[i].unit = without_brackets(cells[i]);
    return true;
  }
  return false;
}

bool TableColumns::take_units_of(const TableColumns& header) {
  const auto has_unit = [](const TableColumn& column) {
    return column.holds <= Holds::energy && !column.unit.empty();
  };
  if (std::ranges::any_of(columns_, has_unit) || std::ranges::none_of(header.columns_, has_unit)) return true;
  const auto fits = [](const TableColumn& own, const TableColumn& other) {
    return own.holds > Holds::energy || other.unit.empty() || suits(own.holds, other.unit);
  };
  if (!std::ranges::equal(columns_, header.columns_, fits)) return false;
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].unit = header.columns_[i].unit;
  return true;
}

void TableColumns::check() const {
  for (const TableColumn& column : columns_) {
    const TableColumn& first = *std::ranges::find(columns_, column.holds, &TableColumn::holds);
    if (column.holds < Holds::unneeded && &first != &column) {
      throw std::runtime_error(
          fmt::format("the columns {} and {} hold the same quantity", first.name, column.name));
    }
  }
  const auto names = [&](std::string_view name) {
    return std::ranges::any_of(columns_,
                               [&](const TableColumn& column) { return lower_case(column.name) == name; });
  };
  if (!has(Holds::vx) && names("u") && names("v") && names("w")) {
    throw std::runtime_error(
        "u could be a velocity, beside v and w, or an internal energy; name the columns with --set "
        "input.columns=x,y,z,vx,vy,vz,...");
  }
  if (has(Holds::vx) != has(Holds::vy) || has(Holds::vx) != has(Holds::vz)) {
    throw std::runtime_error("it needs all of the columns vx, vy and vz, but has only some");
  }
}

void TableColumns::describe(ParticleFile& file) const {
  Units units;
  std::vector<const TableColumn*> with_unit;
  std::vector<std::string> unknown;
  for (const TableColumn& column : columns_) {
    if (column.holds == Holds::unknown) unknown.push_back(column.name);
    if (column.holds > Holds::energy || column.unit.empty()) continue;
    const Unit unit = unit_of(column);
    with_unit.push_back(&column);
    if (unit.dimension == dimension::length) units.length = unit.in_cgs;
    if (unit.dimension == dimension::mass) units.mass = unit.in_cgs;
    if (unit.dimension == dimension::velocity) units.velocity = unit.in_cgs;
  }
  for (const TableColumn* column : with_unit) {
    const Unit unit = unit_of(*column);
    if (std::abs(unit.in_cgs / units.of(unit.dimension) - 1) > 1e-9) {
      throw std::runtime_error(
          fmt::format("column {} is in {}, which does not fit the other columns' units ({})", column->name,
                      excerpt(column->unit), units.describe()));
    }
  }
  if (!with_unit.empty()) {
    file.units = units;
    const bool all_have_one = std::ranges::none_of(columns_, [](const TableColumn& column) {
      return column.holds <= Holds::mass && column.unit.empty();
    });
    if (!all_have_one) file.notes.push_back("only some columns have units: assumed " + units.describe());
  }
  if (!unknown.empty())
    file.notes.push_back(fmt::format("unknown columns are skipped: {}", fmt::join(unknown, ", ")));
}

}  // namespace starling::sim::detail
