// A CSV file whose rows begin with their step. Each is written at once so that it can be watched, and never
// in part.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "sim/io/storage/descriptor.hpp"

namespace starling::app {

class RowsFile {
 public:
  using Row = std::span<const double>;

  /// Keeps the rows that are there up to `last_step`, and hands each to `replay`. Later ones go.
  RowsFile(std::filesystem::path path, const std::string& header, std::uint64_t last_step,
           const std::function<void(Row)>& replay);

  /// Whole lines.
  void append(const std::string& lines);

  /// Any thread may call it.
  void flush_to_disk() const;

 private:
  std::filesystem::path path_;
  sim::Descriptor file_;
  std::size_t bytes_ = 0;
};

/// Visits each row that has a number under each of the header's names, with the place where it ends, for as
/// long as that returns true.
void read_rows(const std::filesystem::path& path, const std::string& header,
               const std::function<bool(RowsFile::Row, std::size_t end)>& visit);

}  // namespace starling::app
