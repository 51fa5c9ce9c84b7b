#include "sim/io/checkpoint/sealed_file.hpp"

#include <fmt/format.h>

#include <fstream>

#include "sim/io/checkpoint/checkpoint.hpp"
#include "sim/io/storage/checksum.hpp"
#include "sim/io/storage/descriptor.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/io/storage/whole_file.hpp"

namespace starling::sim::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t seal_bytes = 512;

/// What a file opens with, given the checksum of all that follows.
std::string seal_for(std::uint32_t checksum) {
  std::string seal = fmt::format("Starling checkpoint, CRC-32 {:08x}\n", checksum);
  seal.resize(seal_bytes);
  return seal;
}

}  // namespace

std::uint32_t write_sealed(const fs::path& path, const fs::path& previous,
                           const std::function<void(const hdf5::Object&)>& write) {
  std::uint32_t checksum = 0;
  const auto fill = [&](const fs::path& unfinished) {
    hdf5::Object file = hdf5::Object::create_file(unfinished, seal_bytes);
    write(file.create_group("Checkpoint"));
    file.close();
    checksum = checksum_of(unfinished, seal_bytes);
    Descriptor(unfinished, O_WRONLY).write_at(0, seal_for(checksum));
  };
  write_whole_file(path, fill, previous);
  return checksum;
}

void require_whole(const fs::path& path, std::optional<std::uint64_t> listed) {
  if (listed && !fs::exists(path))
    throw DamagedCheckpoint(path.string() + ": this part of a checkpoint is missing");
  std::string seal(seal_bytes, '\0');
  std::ifstream(path, std::ios::binary).read(seal.data(), seal_bytes);
  const std::uint32_t checksum = naming_file(path, [&] { return checksum_of(path, seal_bytes); });
  if (seal != seal_for(checksum) || checksum != listed.value_or(checksum))
    throw DamagedCheckpoint(path.string() + ": damaged: its checksum does not match");
}

hdf5::Object part_of(const hdf5::Object& group, const std::string& name) {
  std::optional<hdf5::Object> part = group.child(name);
  if (!part) throw std::runtime_error("it has no " + name);
  return std::move(*part);
}

std::size_t numbers_in(const hdf5::Object& dataset) {
  if (!dataset.is_stored()) throw std::runtime_error("an array is missing");
  std::size_t size = 1;
  for (const hsize_t extent : dataset.shape()) size *= extent;
  return size;
}

}  // namespace starling::sim::detail
