// The CRC-32 of a file.
#pragma once

#include <zlib.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <vector>

namespace starling::sim::detail {

/// Of all from byte `start` on. `sum` is that of what came before.
inline std::uint32_t checksum_of(const std::filesystem::path& path, std::streamoff start, uLong sum = 0) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw std::system_error(errno, std::generic_category());
  stream.seekg(start);
  std::vector<char> piece(std::size_t{1} << 20U);
  while (stream.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    sum = crc32(sum, reinterpret_cast<const Bytef*>(piece.data()), static_cast<uInt>(stream.gcount()));
  }
  return static_cast<std::uint32_t>(sum);
}

}  // namespace starling::sim::detail
