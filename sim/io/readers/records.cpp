#include "sim/io/readers/records.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace starling::sim::detail {

RecordFile::RecordFile(const std::filesystem::path& path, std::endian order)
    : stream_(path, std::ios::binary), size_(std::filesystem::file_size(path)), order_(order) {}

std::vector<Record> RecordFile::records() {
  constexpr std::uint64_t marker = sizeof(std::uint32_t);
  // Without a limit, a long run of zeros would be walked as millions of empty records.
  constexpr int most_records = 4096;

  std::vector<Record> found;
  std::uint64_t start = 0;
  for (int seen = 0; start < size_; ++seen) {
    if (seen == most_records) {
      throw std::runtime_error(fmt::format("damaged: it has more than {} blocks", most_records));
    }
    const std::uint64_t bytes = value_at<std::uint32_t>(start);
    const std::uint64_t end = start + marker + bytes + marker;
    if (end > size_) {
      throw std::runtime_error(fmt::format(
          "truncated: the block at byte {} ends at {}, but the file ends at {}", start, end, size_));
    }
    if (value_at<std::uint32_t>(end - marker) != bytes) {
      throw std::runtime_error(fmt::format("damaged: the two lengths of the block at byte {} differ", start));
    }
    if (bytes > 0) {
      found.push_back({.offset = start + marker, .bytes = bytes});
    }
    start = end;
  }
  return found;
}

void RecordFile::read_bytes(std::uint64_t offset, std::span<char> bytes) {
  stream_.seekg(static_cast<std::streamoff>(offset));
  if (!stream_.read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    throw std::runtime_error(fmt::format("truncated: cannot read {} bytes at byte {}", bytes.size(), offset));
  }
}

}  // namespace starling::sim::detail
