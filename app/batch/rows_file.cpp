#include "app/batch/rows_file.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <vector>

#include "sim/io/storage/file_error.hpp"

namespace starling::app {

void read_rows(const std::filesystem::path& path, const std::string& header,
               const std::function<bool(RowsFile::Row, std::size_t end)>& visit) {
  std::vector<double> row(std::ranges::count(header, ',') + 1);
  std::ifstream file(path, std::ios::binary);
  std::size_t read = 0;
  // A line that the file's end cuts short is no row.
  for (std::string line; std::getline(file, line) && !file.eof();) {
    read += line.size() + 1;
    std::size_t next = 0;
    const auto parse = [&](double& cell) {
      if (next >= line.size()) return false;
      const auto [end, error] = std::from_chars(line.data() + next, line.data() + line.size(), cell);
      next = end - line.data() + 1;
      return error == std::errc{};
    };
    if (std::ranges::all_of(row, parse) && !visit(row, read)) return;
  }
}

RowsFile::RowsFile(std::filesystem::path path, const std::string& header, std::uint64_t last_step,
                   const std::function<void(Row)>& replay)
    : path_(std::move(path)),
      file_(sim::naming_file(path_, [&] { return sim::Descriptor(path_, O_WRONLY | O_CREAT); })) {
  read_rows(path_, header, [&](Row row, std::size_t end) {
    if (row.front() > static_cast<double>(last_step)) return false;
    replay(row);
    bytes_ = end;
    return true;
  });
  sim::naming_file(path_, [&] { file_.truncate(bytes_); });
  if (bytes_ == 0) append(header + "\n");
}

void RowsFile::append(const std::string& lines) {
  sim::naming_file(path_, [&] {
    try {
      file_.write_at(bytes_, lines);
    } catch (const std::system_error&) {
      file_.truncate(bytes_);
      throw;
    }
  });
  bytes_ += lines.size();
}

void RowsFile::flush_to_disk() const {
  sim::naming_file(path_, [&] { file_.flush_to_disk(); });
}

}  // namespace starling::app
