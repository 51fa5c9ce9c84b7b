// What the columns of a text table hold, from their names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/io/particle_file.hpp"

namespace starling::sim::detail {

enum class Holds : std::uint8_t { x, y, z, vx, vy, vz, mass, energy, id, type, unneeded, unknown };

struct TableColumn {
  std::string name;  ///< As written, without its unit.
  Holds holds;
  std::string unit = {};
};

class TableColumns {
 public:
  /// From a header line or a list of names. None unless x, y and z are among them.
  static std::optional<TableColumns> named_by(std::string_view line);

  [[nodiscard]] const std::vector<TableColumn>& all() const { return columns_; }
  [[nodiscard]] bool has(Holds what) const;

  /// Takes a line that has only units, as may follow the header, and tells whether it was one.
  bool take_units(std::string_view line);

  /// Copies the header's units to columns that the user has named without any. Returns false if the header
  /// has units that do not suit those columns.
  bool take_units_of(const TableColumns& header);

  /// Throws if two columns hold the same quantity, or only some of vx, vy and vz are present.
  void check() const;

  /// Gives the file its units, if any column has one, and notes on what is assumed or skipped.
  void describe(ParticleFile& file) const;

 private:
  std::vector<TableColumn> columns_;
};

}  // namespace starling::sim::detail
