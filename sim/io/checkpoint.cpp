#include "sim/io/checkpoint.hpp"

#include <fmt/format.h>

#include <bit>
#include <fstream>

#include "sim/io/checksum.hpp"
#include "sim/io/descriptor.hpp"
#include "sim/io/file_error.hpp"
#include "sim/io/hdf5.hpp"
#include "sim/io/whole_file.hpp"

namespace starling::sim {
namespace {

static_assert(std::endian::native == std::endian::little, "arrays are stored as their bytes");

constexpr std::size_t seal_bytes = 512;

/// What the file should open with, from all that follows that.
std::string seal_of(const std::filesystem::path& path) {
  std::string seal =
      fmt::format("Starling checkpoint, CRC-32 {:08x}\n", detail::checksum_of(path, seal_bytes));
  seal.resize(seal_bytes);
  return seal;
}

void write_content(const hdf5::Object& group, const Checkpoint& checkpoint) {
  group.set("Format", checkpoint_format);
  group.set_text("Version", STARLING_VERSION);
  group.set("Units", std::array{checkpoint.units.length, checkpoint.units.mass, checkpoint.units.velocity});
  group.write_text("Identity", checkpoint.identity);
  group.create_group("Scene").set_all(checkpoint.keys);
  group.create_group("Tally").set_all(checkpoint.tally);
  const hdf5::Object state = group.create_group("State");
  state.set_all(checkpoint.state.numbers);
  for (const auto& [name, array] : checkpoint.state.arrays) {
    state.write(name, array.bytes, array.bytes.size() / checkpoint.state.size());
  }
}

hdf5::Object part_of(const hdf5::Object& group, const std::string& name) {
  std::optional<hdf5::Object> part = group.child(name);
  if (!part) throw std::runtime_error("it has no " + name);
  return std::move(*part);
}

SavedArray read_array(const hdf5::Object& dataset) {
  if (!dataset.is_stored()) throw std::runtime_error("an array is missing");
  std::size_t size = 1;
  for (const hsize_t extent : dataset.shape()) size *= extent;
  const auto bytes = std::make_shared<std::vector<std::byte>>(size);
  dataset.read(std::span(*bytes));
  return {bytes, *bytes};
}

Checkpoint read_content(const hdf5::Object& group) {
  const std::vector<double> format = group.numbers("Format");
  const std::vector<double> units = group.numbers("Units");
  if (format.size() == 1 && format.front() > checkpoint_format) {
    throw std::runtime_error(
        fmt::format("its checkpoint format is {}, but this Starling reads up to {}: use a newer one",
                    format.front(), checkpoint_format));
  }
  if (units.size() != 3) throw std::runtime_error("it has no units");
  const hdf5::Object state = part_of(group, "State");
  Checkpoint checkpoint{.state = {.arrays = {}, .numbers = state.all_numbers()},
                        .keys = part_of(group, "Scene").all_numbers(),
                        .units = {units[0], units[1], units[2]},
                        .identity = part_of(group, "Identity").read_text(),
                        .tally = part_of(group, "Tally").all_numbers()};
  for (const std::string& name : state.child_names())
    checkpoint.state.arrays[name] = read_array(part_of(state, name));
  return checkpoint;
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const std::filesystem::path& previous,
                      const Checkpoint& checkpoint) {
  const auto write = [&](const std::filesystem::path& unfinished) {
    hdf5::Object file = hdf5::Object::create_file(unfinished, seal_bytes);
    write_content(file.create_group("Checkpoint"), checkpoint);
    file.close();
    Descriptor(unfinished, O_WRONLY).write_at(0, seal_of(unfinished));
  };
  write_whole_file(path, write, previous);
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
  // HDF5 trusts what it reads, so it sees no file that fails the checksum.
  std::string seal(seal_bytes, '\0');
  std::ifstream(path, std::ios::binary).read(seal.data(), seal_bytes);
  if (seal != naming_file(path, [&] { return seal_of(path); })) {
    throw DamagedCheckpoint(path.string() + ": damaged: its checksum does not match");
  }
  return naming_file(path,
                     [&] { return read_content(part_of(hdf5::Object::open_file(path), "Checkpoint")); });
}

}  // namespace starling::sim
