// Formats that Starling does not read but knows by their first bytes, each with a way in.
#include <array>
#include <cstring>
#include <fstream>

#include "sim/io/readers/file_part.hpp"

namespace starling::sim::detail {
namespace {

/// In either byte order.
bool has_integer(std::string_view start, std::size_t offset, std::uint32_t wanted) {
  std::uint32_t stored = 0;
  if (offset + sizeof(stored) > start.size()) return false;
  std::memcpy(&stored, &start[offset], sizeof(stored));
  return stored == wanted || __builtin_bswap32(stored) == wanted;
}

/// The length of the first Fortran record if it is short, and otherwise zero.
std::uint32_t first_record_bytes(std::string_view start) {
  for (std::uint32_t bytes = 4; bytes < 512; bytes += 4) {
    if (has_integer(start, 0, bytes) && has_integer(start, 4 + bytes, bytes)) return bytes;
  }
  return 0;
}

/// An item of NEMO's structured files opens with one of two magic numbers, and then names its type.
bool is_nemo(std::string_view start) {
  if (start.size() < 4 || start[3] != '\0' || std::strchr("(cdfils", start[2]) == nullptr) return false;
  return start.starts_with("\x92\x09") || start.starts_with("\x92\x0b") || start.starts_with("\x09\x92") ||
         start.starts_with("\x0b\x92");
}

}  // namespace

std::string opening_of(const std::filesystem::path& path) {
  std::string start(4096, '\0');
  std::ifstream stream(path, std::ios::binary);
  start.resize(static_cast<std::size_t>(stream.read(start.data(), std::ssize(start)).gcount()));
  return start;
}

std::string_view foreign_format_of(const std::filesystem::path& path) {
  const std::string start = opening_of(path);
  constexpr std::uint32_t phantom_mark = 60769;
  const std::uint32_t record = first_record_bytes(start);
  if (start.starts_with("\x93NUMPY") || (start.starts_with("PK\3\4") && start.find(".npy") < 300)) {
    return "a NumPy file: in Python, give its arrays to starling.Simulation, or write a table with "
           "numpy.savetxt and a header that names the columns";
  }
  if (is_nemo(start)) {
    return "a NEMO file: write a table with `snapprint IN options=m,x,y,z,vx,vy,vz`, and read that with "
           "--set input.columns=m,x,y,z,vx,vy,vz";
  }
  if (record > 0 && has_integer(start, 4, phantom_mark)) return phantom_advice;
  if (record == 16) return nbody6_advice;
  if (record > 0) {
    return "a file of Fortran records with no GADGET-2 header; if GADGET-4 wrote it, use its HDF5 output "
           "(SnapFormat 3) or build it with GADGET2_HEADER";
  }
  if (start.starts_with("\x1f\x8b")) return "a gzip file: unpack it with gunzip";
  if (start.starts_with("PK\3\4")) return "a workbook or ZIP archive: save the table as CSV, or unpack it";
  return "";
}

}  // namespace starling::sim::detail
