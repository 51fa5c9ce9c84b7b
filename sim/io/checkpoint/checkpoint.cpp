#include "sim/io/checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include <fstream>

#include "sim/io/checkpoint/format_1.hpp"
#include "sim/io/storage/checksum.hpp"
#include "sim/io/storage/descriptor.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/io/storage/hdf5.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/particles/field_table.hpp"

namespace starling::sim {
namespace {

using detail::SavedArray;
using detail::SavedState;

constexpr std::size_t seal_bytes = 512;
constexpr const char* input_masses = "input_masses";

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
  group.create_group("Tally").set_all(checkpoint.stats);
  const hdf5::Object state = group.create_group("State");
  state.set_all(checkpoint.state.numbers);
  for (const auto& entry : checkpoint.state.arrays) {
    const detail::Field& field = detail::field_named(entry.first);
    with_element(field.element, [&]<class Number>(Number /*type*/) {
      state.write(entry.first, entry.second.as<Number>(), field.columns);
    });
  }
  if (const auto masses = checkpoint.state.input_masses.as<double>(); !masses.empty())
    state.write(input_masses, masses);
}

hdf5::Object part_of(const hdf5::Object& group, const std::string& name) {
  std::optional<hdf5::Object> part = group.child(name);
  if (!part) throw std::runtime_error("it has no " + name);
  return std::move(*part);
}

SavedArray read_array(const hdf5::Object& dataset, detail::Element element) {
  if (!dataset.is_stored()) throw std::runtime_error("an array is missing");
  std::size_t size = 1;
  for (const hsize_t extent : dataset.shape()) size *= extent;
  return with_element(element, [&]<class Number>(Number /*type*/) {
    std::vector<Number> numbers(size);
    dataset.read(std::span(numbers));
    return SavedArray::of(std::move(numbers));
  });
}

SavedState read_state(const hdf5::Object& group, bool is_format_1, const SceneKeys& keys) {
  SavedState state;
  state.numbers = group.all_numbers();
  for (const std::string& name : group.child_names()) {
    const hdf5::Object dataset = part_of(group, name);
    if (is_format_1) {
      state.arrays[name] = read_array(dataset, detail::Element::uint8);
    } else if (name == input_masses) {
      state.input_masses = read_array(dataset, detail::Element::float64);
    } else if (const detail::Field* field = detail::find_field(name)) {
      state.arrays[name] = read_array(dataset, field->element);
    } else {
      throw std::runtime_error("its particles have a field that this Starling lacks, " + name +
                               ": use a newer one");
    }
  }
  return is_format_1 ? converted_from_format_1(std::move(state), keys) : state;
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
  const SceneKeys keys = part_of(group, "Scene").all_numbers();
  return {.state = read_state(part_of(group, "State"), format == std::vector{1.0}, keys),
          .keys = keys,
          .units = {units[0], units[1], units[2]},
          .identity = part_of(group, "Identity").read_text(),
          .stats = part_of(group, "Tally").all_numbers()};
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
