// The HDF5 file of a tabulated external field, laid out as docs/fields.md describes.
#pragma once

#include <filesystem>
#include <vector>

#include "sim/math/vector.hpp"

namespace starling::sim::detail {

struct FieldTableFile {
  Vector<int> points;
  double extent;
  double scale;
  std::vector<double> potential;  ///< z runs fastest.
};

/// Both throw unless the table is fit for use.
FieldTableFile read_field_table(const std::filesystem::path& path);
void write_field_table(const std::filesystem::path& path, const FieldTableFile& table);

}  // namespace starling::sim::detail
