// Text tables with a row for each particle. A title, comments and empty rows may stand above the header,
// which is the last line before the numbers that names x, y and z.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sim/io/file_part.hpp"
#include "sim/io/text/columns.hpp"
#include "sim/io/text/lines.hpp"
#include "sim/io/text/numbers.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/particles/words.hpp"

namespace starling::sim::detail {
namespace {

constexpr std::uint64_t most_lines_above_the_rows = 1000;

/// None for a line that is mostly not numbers, such as a title.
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

struct TableTop {
  std::optional<TableColumns> header;
  std::string first_row;  ///< Empty if none was found.
  char separator = ' ';
};

bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(" \t,;\"") == std::string_view::npos;
}

TableTop read_top(Lines& lines) {
  TableTop top;
  bool needs_row = false;  // Below a plain header, a line that is no row is a fault and not a title.
  while (lines.number() < most_lines_above_the_rows) {
    const std::optional<std::string_view> line = lines.next();
    if (!line) break;
    if (is_empty_row(*line)) continue;
    if (std::optional<TableColumns> header = TableColumns::named_by(*line)) {
      if (!needs_row || !is_comment(*line)) top.header = std::move(header);
      needs_row = needs_row || !is_comment(*line);
      continue;
    }
    if ((top.header && top.header->take_units(*line)) || is_comment(*line)) continue;
    const std::optional<char> separator = separator_of_row(*line);
    if (separator || (needs_row && line->find_first_of("0123456789") != std::string_view::npos)) {
      top.first_row = *line;
      top.separator = separator.value_or(*std::ranges::find_if(
          separators, [&](char c) { return c == ' ' || line->find(c) != std::string_view::npos; }));
      break;
    }
  }
  return top;
}

std::optional<ParticleType> type_from(std::string_view cell) {
  std::string word = lower_case(cell);
  if (const std::optional<double> number = NumberReader().read(cell)) {
    const bool is_known = *number >= 0 && *number < particle_types && *number == std::floor(*number);
    return is_known ? std::optional(static_cast<ParticleType>(*number)) : std::nullopt;
  }
  if (word == "dark" || word == "dm") word = "halo";
  if (word == "disk") word = "disc";
  if (word == "stars") word = "star";
  const auto* found = std::ranges::find(type_names, word);
  return found == type_names.end() ? std::nullopt
                                   : std::optional(static_cast<ParticleType>(found - type_names.begin()));
}

class RowReader {
 public:
  RowReader(const TableColumns& columns, char separator, ParticleFile& file)
      : columns_(columns.all()),
        has_energy_(columns.has(Holds::energy)),
        separator_(separator),
        file_(file) {}

  void add(std::string_view line) {
    split_cells(line, separator_, cells_);
    if (cells_.size() > columns_.size() || (separator_ == ' ' && cells_.size() < columns_.size())) {
      throw std::runtime_error(
          fmt::format("it has {} values, but there are {} columns", cells_.size(), columns_.size()));
    }
    cells_.resize(columns_.size());
    Row row;
    for (std::size_t i = 0; i < cells_.size(); ++i) read_cell(columns_[i], cells_[i], row);
    store(row);
  }

  void finish() const { numbers_.require_clear_commas(); }

 private:
  struct Row {
    std::array<double, static_cast<std::size_t>(Holds::energy)> numbers{};
    std::optional<double> energy;
    std::optional<std::uint64_t> id;
    std::optional<ParticleType> type;
  };

  [[noreturn]] static void refuse(const TableColumn& column, std::string_view cell, std::string_view wanted) {
    throw std::runtime_error(cell.empty() ? fmt::format("column {} is empty", column.name)
                                          : fmt::format("column {} has \"{}\", which is not {}", column.name,
                                                        excerpt(cell), wanted));
  }

  double number_in(const TableColumn& column, std::string_view cell) {
    const std::optional<double> number = numbers_.read(cell);
    if (!number || !std::isfinite(*number)) refuse(column, cell, "a finite number");
    return number.value_or(0);
  }

  /// A negative ID is how tables say that they have none.
  static std::optional<std::uint64_t> id_in(const TableColumn& column, std::string_view cell) {
    if (const std::optional<std::uint64_t> id = read_digits(cell); id || cell.empty()) return id;
    NumberReader reader;
    const double number = reader.read(cell).value_or(NAN);
    reader.require_clear_commas();
    if (number != std::floor(number) || number > 0x1p53) refuse(column, cell, "a whole number");
    return number < 0 ? std::nullopt : std::optional(static_cast<std::uint64_t>(number));
  }

  void read_cell(const TableColumn& column, std::string_view cell, Row& row) {
    if (column.holds < Holds::energy) {
      row.numbers[static_cast<std::size_t>(column.holds)] = number_in(column, cell);
    } else if (column.holds == Holds::energy && !cell.empty()) {
      row.energy = number_in(column, cell);
    } else if (column.holds == Holds::id) {
      row.id = id_in(column, cell);
    } else if (column.holds == Holds::type) {
      row.type = type_from(cell);
      if (!row.type) refuse(column, cell, "0 to 5, gas, halo, disc, bulge, star or sink");
    }
  }

  void store(const Row& row) {
    Particles& particles = file_.particles;
    if (particles.size() == particles.type.capacity()) require_room_for(particles.size() + 1);
    const ParticleType type = row.type.value_or(row.energy ? ParticleType::gas : ParticleType::halo);
    const auto [x, y, z, vx, vy, vz, mass] = row.numbers;
    particles.type.push_back(type);
    particles.id.push_back(row.id.value_or(0));
    particles.mass.push_back(mass);
    particles.position.push_back({x, y, z});
    particles.velocity.push_back({vx, vy, vz});
    if (!row.id) file_.lacking.id.set(index_of(type));
    if (type != ParticleType::gas) return;
    if (has_energy_ && !row.energy) throw std::runtime_error("its gas has no internal energy");
    particles.internal_energy.resize(particles.size());
    particles.internal_energy.back() = row.energy.value_or(0);
  }

  std::vector<TableColumn> columns_;
  bool has_energy_;
  char separator_;
  ParticleFile& file_;
  Cells cells_;
  NumberReader numbers_;
};

TableColumns choose_columns(const TableTop& top, const ReadOptions& options) {
  if (top.first_row.empty()) {
    throw std::runtime_error(top.header ? "the table has a header but no rows" : std::string(unknown_format));
  }
  std::string given = options.columns;
  if (given.starts_with('[') && given.ends_with(']')) given = given.substr(1, given.size() - 2);
  const std::optional<TableColumns> columns = given.empty() ? top.header : TableColumns::named_by(given);
  if (columns) return *columns;
  if (!given.empty())
    throw std::runtime_error("input.columns must name x, y and z, as in mass,x,y,z,vx,vy,vz");
  throw std::runtime_error(
      fmt::format("the table has no header that names x, y and z: name its {} columns, as in --set "
                  "input.columns=id,mass,x,y,z,vx,vy,vz",
                  cells_of(top.first_row, top.separator).size()));
}

void note_what_is_lacking(const TableColumns& columns, ParticleFile& file) {
  Particles& particles = file.particles;
  const TypeSet present = types_in(particles);
  if (!particles.internal_energy.empty()) particles.internal_energy.resize(particles.size());
  if (!columns.has(Holds::mass)) file.lacking.mass = present;
  if (!columns.has(Holds::vx)) file.lacking.velocity = present;
  file.lacking.internal_energy = present[index_of(ParticleType::gas)] && !columns.has(Holds::energy);
}

std::string opening_of(const std::filesystem::path& path) {
  std::string start(4096, '\0');
  std::ifstream stream(path, std::ios::binary);
  start.resize(static_cast<std::size_t>(stream.read(start.data(), std::ssize(start)).gcount()));
  return start;
}

}  // namespace

bool is_text(const std::filesystem::path& path) { return opening_of(path).find('\0') == std::string::npos; }

FilePart read_text_table(const std::filesystem::path& path, const ReadOptions& options) {
  Lines lines(path);
  const TableTop top = read_top(lines);
  const TableColumns columns = choose_columns(top, options);
  columns.check();
  // Tabs that only line the columns up leave empty cells between them.
  const bool is_padded = top.separator == '\t' && cells_of(top.first_row, '\t').size() > columns.all().size();

  FilePart part;
  ParticleFile& file = part.content;
  file.format = "text table";
  columns.describe(file);
  RowReader rows(columns, is_padded ? ' ' : top.separator, file);
  for (std::optional<std::string_view> line = top.first_row; line; line = lines.next()) {
    if (is_empty_row(*line) || is_comment(*line)) continue;
    try {
      rows.add(line->substr(0, line->find(" #")));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("line {}: {}", lines.number(), error.what()));
    }
  }
  rows.finish();
  note_what_is_lacking(columns, file);
  return part;
}

}  // namespace starling::sim::detail
