// Reads text tables with a row for each particle. Rows and unknown columns are never skipped silently.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/io/readers/file_part.hpp"
#include "sim/io/text/numbers.hpp"
#include "sim/io/text/table_top.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim::detail {
namespace {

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

/// Every rank reads all the rows, and keeps those of its stretch of the file.
class RowReader {
 public:
  RowReader(const TableColumns& columns, char separator, ParticleFile& file)
      : columns_(columns.all()),
        has_energy_(columns.has(Holds::energy)),
        separator_(separator),
        file_(file) {}

  void add(std::string_view line, bool is_own) {
    split_cells(without_remark(line), separator_, cells_);
    if (cells_.size() > columns_.size() || (separator_ == ' ' && cells_.size() < columns_.size())) {
      throw std::runtime_error(
          fmt::format("it has {} values, but there are {} columns", cells_.size(), columns_.size()));
    }
    cells_.resize(columns_.size());
    Row row;
    for (std::size_t i = 0; i < cells_.size(); ++i) read_cell(columns_[i], cells_[i], row);
    take(row, is_own);
  }

  void finish() {
    numbers_.require_clear_commas();
    number_the_rest();
  }

  [[nodiscard]] const TypeSet& present() const { return present_; }

 private:
  struct Row {
    std::array<double, static_cast<std::size_t>(Holds::energy)> numbers{};
    std::optional<double> energy;
    std::optional<std::uint64_t> id;
    std::optional<ParticleType> type;
  };

  /// Removes a trailing comment, which starts at " #". The mark is kept if it is part of a name, such as
  /// "cloud #1", in a skipped column that has more cells after it.
  std::string_view without_remark(std::string_view line) {
    for (std::size_t mark = line.find(" #"); mark != std::string_view::npos;
         mark = line.find(" #", mark + 1)) {
      split_cells(line.substr(0, mark + 2), separator_, cells_);
      if (cells_.size() >= columns_.size() || columns_[cells_.size() - 1].holds < Holds::unneeded ||
          cells_of(line, separator_).size() == cells_.size())
        return line.substr(0, mark);
    }
    return line;
  }

  /// If only some rows have IDs, the others get new ones above the largest. If none has, the scene numbers
  /// them.
  void number_the_rest() {
    std::vector<std::uint64_t>& ids = file_.particles.id;
    if (!largest_id_) {
      file_.lacking.id = present_;
      std::ranges::fill(ids, 0);
    }
    if (!largest_id_ || unnumbered_ == 0) return;
    file_.notes.push_back(fmt::format("{} of the rows have no ID, so they get new ones from {}", unnumbered_,
                                      *largest_id_ + 1));
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] += is_numbered_[i] ? 0 : *largest_id_;
  }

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
    if (const std::optional<std::uint64_t> id = whole_number(cell); id || cell.empty()) return id;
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
    } else if (!cell.empty() && std::isalpha(static_cast<unsigned char>(cell.front())) != 0 &&
               is_listed(lower_case(cell.substr(0, cell.find(':'))), " total totals sum mean average ")) {
      throw std::runtime_error(fmt::format(
          "\"{}\" looks like a sum and not a particle; remove the row, or rename it", excerpt(cell)));
    }
  }

  void take(const Row& row, bool is_own) {
    const ParticleType type = row.type.value_or(row.energy ? ParticleType::gas : ParticleType::halo);
    if (type == ParticleType::gas && has_energy_ && !row.energy)
      throw std::runtime_error("its gas has no internal energy");
    present_[index_of(type)] = true;
    largest_id_ = std::max(largest_id_, row.id);
    unnumbered_ += row.id ? 0 : 1;
    if (!is_own) return;

    Particles& particles = file_.particles;
    if (particles.size() == particles.type.capacity()) require_room_for(particles.size() + 1);
    const auto [x, y, z, vx, vy, vz, mass] = row.numbers;
    particles.type.push_back(type);
    particles.id.push_back(row.id.value_or(unnumbered_));
    particles.mass.push_back(mass);
    particles.position.push_back({x, y, z});
    particles.velocity.push_back({vx, vy, vz});
    is_numbered_.push_back(row.id.has_value());
    if (type != ParticleType::gas) return;
    particles.internal_energy.resize(particles.size());
    particles.internal_energy.back() = row.energy.value_or(0);
  }

  std::vector<TableColumn> columns_;
  bool has_energy_;
  char separator_;
  ParticleFile& file_;
  Cells cells_;
  NumberReader numbers_;
  std::vector<bool> is_numbered_;
  TypeSet present_;
  std::optional<std::uint64_t> largest_id_;
  std::uint64_t unnumbered_ = 0;
};

void note_what_is_lacking(const TableColumns& columns, const TypeSet& present, ParticleFile& file) {
  Particles& particles = file.particles;
  if (present[index_of(ParticleType::gas)]) particles.internal_energy.resize(particles.size());
  if (!columns.has(Holds::mass)) file.lacking.mass = present;
  if (!columns.has(Holds::vx)) file.lacking.velocity = present;
  file.lacking.internal_energy = present[index_of(ParticleType::gas)] && !columns.has(Holds::energy);
}

}  // namespace

bool is_text(const std::filesystem::path& path) { return opening_of(path).find('\0') == std::string::npos; }

FilePart read_text_table(const std::filesystem::path& path, const ReadOptions& options) {
  Lines lines(path);
  const TableTop top = read_top(lines, options);
  const TableColumns& columns = top.columns;
  columns.check();
  // Tabs that only line the columns up leave empty cells between them.
  const bool is_padded = top.separator == '\t' && cells_of(top.first_row, '\t').size() > columns.all().size();

  FilePart part;
  ParticleFile& file = part.content;
  file.format = "text table";
  file.notes = top.notes;
  columns.describe(file);
  file.particles.ranks = options.ranks;
  const Slices bytes = options.ranks.even_slices(std::filesystem::file_size(path) + 1);
  CommentedRows commented = top.commented;
  RowReader rows(columns, is_padded ? ' ' : top.separator, file);
  for (std::optional<std::string_view> line = top.first_row; line; line = lines.next()) {
    if (is_comment(*line)) commented.add(*line, lines.number());
    if (is_empty_row(*line) || is_comment(*line)) continue;
    try {
      rows.add(*line, std::min(bytes.holder_of(lines.offset()), options.ranks.size() - 1) == bytes.rank);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("line {}: {}", lines.number(), error.what()));
    }
  }
  rows.finish();
  if (commented.count > 0) {
    file.notes.push_back(fmt::format(
        "{} line(s), from line {}, look like rows but open with a comment mark, so they are skipped",
        commented.count, commented.first));
  }
  note_what_is_lacking(columns, rows.present(), file);
  return part;
}

}  // namespace starling::sim::detail
