// A file of Fortran records: each block of bytes stands between two 32-bit copies of its length.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <vector>

namespace starling::sim::detail {

struct Record {
  std::uint64_t offset;  ///< Of its content.
  std::uint64_t bytes;
};

class RecordFile {
 public:
  RecordFile(const std::filesystem::path& path, std::endian order);

  /// All records that are not empty. Throws unless they fill the file exactly.
  std::vector<Record> records();

  /// Fills `values` from numbers of type Stored that start at `offset`.
  template <class Stored, class T>
  void read(std::uint64_t offset, std::span<T> values) {
    constexpr std::size_t batch = std::size_t{1} << 16U;
    std::vector<std::array<char, sizeof(Stored)>> raw(std::min(batch, values.size()));
    for (std::size_t first = 0; first < values.size(); first += batch) {
      const std::size_t count = std::min(batch, values.size() - first);
      read_bytes(offset + (first * sizeof(Stored)), {raw.front().data(), count * sizeof(Stored)});
      for (std::size_t i = 0; i < count; ++i) {
        if (order_ != std::endian::native) {
          std::ranges::reverse(raw[i]);
        }
        values[first + i] = static_cast<T>(std::bit_cast<Stored>(raw[i]));
      }
    }
  }

  template <class T>
  T value_at(std::uint64_t offset) {
    T value{};
    read<T>(offset, std::span<T>(&value, 1));
    return value;
  }

  void read_bytes(std::uint64_t offset, std::span<char> bytes);

  [[nodiscard]] std::endian order() const { return order_; }

 private:
  std::ifstream stream_;
  std::uint64_t size_;
  std::endian order_;
};

}  // namespace starling::sim::detail
