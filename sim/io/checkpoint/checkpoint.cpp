#include "sim/io/checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include "sim/host/words.hpp"
#include "sim/io/checkpoint/format_1.hpp"
#include "sim/io/checkpoint/slice_reader.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/io/storage/hdf5.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/particles/field_table.hpp"

namespace starling::sim {
namespace {

using namespace detail;
namespace fs = std::filesystem;

fs::path part_in(const fs::path& folder, std::uint64_t number, std::uint64_t rank) {
  return folder / fmt::format("checkpoint.{}.{}.ckpt", number, rank);
}

void write_arrays(const hdf5::Object& group, const SavedState& state) {
  for (const auto& entry : state.arrays) {
    const Field& field = field_named(entry.first);
    with_element(field.element, [&]<class Number>(Number /*type*/) {
      group.write(entry.first, entry.second.as<Number>(), field.columns);
    });
  }
  if (const auto masses = state.input_masses.as<double>(); !masses.empty()) group.write(input_masses, masses);
}

void write_content(const hdf5::Object& group, const Checkpoint& checkpoint) {
  group.set("Format", checkpoint_format);
  group.set_text("Version", STARLING_VERSION);
  group.set("Units", std::array{checkpoint.units.length, checkpoint.units.mass, checkpoint.units.velocity});
  group.write_text("Identity", checkpoint.identity);
  group.create_group("Scene").set_all(checkpoint.keys);
  group.create_group("Tally").set_all(checkpoint.stats);
  group.set("Number", checkpoint.number);
  const hdf5::Object state = group.create_group("State");
  state.set_all(checkpoint.state.numbers);
  if (checkpoint.parts.empty()) return write_arrays(state, checkpoint.state);
  group.write("Parts", std::span(&checkpoint.parts.front().slots, 3 * checkpoint.parts.size()), 3);
}

/// That format's arrays are converted whole.
void read_format_1(const hdf5::Object& group, const Communicator& ranks, Checkpoint& checkpoint) {
  SavedState& state = checkpoint.state;
  for (const std::string& name : group.child_names()) {
    const hdf5::Object dataset = part_of(group, name);
    std::vector<std::uint8_t> bytes(numbers_in(dataset));
    dataset.read(std::span(bytes));
    state.arrays[name] = SavedArray::of(std::move(bytes));
  }
  state = converted_from_format_1(std::move(state), checkpoint.keys);
  const auto keep_slice = [&](SavedArray& array, std::size_t bytes_each) {
    const Stretch own = ranks.even_slices(array.bytes.size() / bytes_each).own();
    array.bytes = array.bytes.subspan(own.first * bytes_each, own.size() * bytes_each);
  };
  for (auto& [name, array] : state.arrays) keep_slice(array, field_named(name).bytes());
  keep_slice(state.input_masses, sizeof(double));
}

/// Without the arrays, unless it is of format 1. A file that has no parts is listed as its own only one.
Checkpoint read_content(const hdf5::Object& group, const Communicator& ranks, bool& has_parts) {
  const std::vector<double> format = group.numbers("Format");
  const std::vector<double> units = group.numbers("Units");
  if (format.size() == 1 && format.front() > checkpoint_format) {
    throw std::runtime_error(
        fmt::format("its checkpoint format is {}, but this Starling reads up to {}: use a newer one",
                    format.front(), checkpoint_format));
  }
  if (units.size() != 3) throw std::runtime_error("it has no units");
  const hdf5::Object state = part_of(group, "State");
  Checkpoint checkpoint{.state = {{}, {}, state.all_numbers(), {}},
                        .keys = part_of(group, "Scene").all_numbers(),
                        .units = {units[0], units[1], units[2]},
                        .identity = part_of(group, "Identity").read_text(),
                        .stats = part_of(group, "Tally").all_numbers()};
  for (const double number : group.numbers("Number")) checkpoint.number = static_cast<std::uint64_t>(number);
  if (format == std::vector{1.0}) {
    read_format_1(state, ranks, checkpoint);
  } else if (const std::optional<hdf5::Object> parts = group.child("Parts")) {
    has_parts = true;
    checkpoint.parts.resize(numbers_in(*parts) / 3);
    parts->read(
        std::span(reinterpret_cast<std::uint64_t*>(checkpoint.parts.data()), 3 * checkpoint.parts.size()));
  } else {
    const std::optional<hdf5::Object> masses = state.child(input_masses);
    checkpoint.parts = {{checkpoint.state.size(), masses ? numbers_in(*masses) : 0, 0}};
  }
  return checkpoint;
}

}  // namespace

void write_checkpoint(const fs::path& path, const fs::path& previous, const Checkpoint& checkpoint) {
  write_sealed(path, previous, [&](const hdf5::Object& group) { write_content(group, checkpoint); });
}

CheckpointPart write_checkpoint_part(const fs::path& folder, std::uint64_t number, const SavedState& state) {
  return {state.size(), state.input_masses.as<double>().size(),
          write_sealed(part_in(folder, number, state.ranks.rank()), {},
                       [&](const hdf5::Object& group) { write_arrays(group.create_group("State"), state); })};
}

std::optional<std::uint64_t> number_of_checkpoint_part(const fs::path& file) {
  const auto number_ending = [](const fs::path& name) {
    return name.has_extension() ? whole_number(name.extension().string().substr(1)) : std::nullopt;
  };
  const std::optional<std::uint64_t> rank = number_ending(file.stem());
  const std::optional<std::uint64_t> number = number_ending(file.stem().stem());
  return rank && number && file.filename() == part_in({}, *number, *rank) ? number : std::nullopt;
}

Checkpoint read_checkpoint(const fs::path& path, const Communicator& ranks) {
  ranks.agree_on<DamagedCheckpoint>([&] {
    if (ranks.is_first()) require_whole(path);
  });
  bool has_parts = false;
  Checkpoint checkpoint = naming_file(path, [&] {
    return read_content(part_of(hdf5::Object::open_file(path), "Checkpoint"), ranks, has_parts);
  });
  SavedState& state = checkpoint.state;
  require_room_for(state.size(), ranks);
  const std::vector<CheckpointPart> parts = std::exchange(checkpoint.parts, {});
  std::vector<fs::path> files(parts.size(), path);
  for (std::size_t part = 0; part < parts.size() && has_parts; ++part)
    files[part] = part_in(path.parent_path(), checkpoint.number, part);
  SliceReader reader(files, parts, ranks);
  ranks.agree_on<DamagedCheckpoint>([&] {
    for (std::size_t part = 0; part < parts.size() && has_parts; ++part) {
      if (reader.needs(part)) require_whole(files[part], parts[part].checksum);
    }
  });
  ranks.agree_on([&] { reader.read(state); });
  state.numbers["owned"] = {static_cast<double>(ranks.even_slices(state.size()).own().size())};
  state.ranks = ranks;
  return checkpoint;
}

}  // namespace starling::sim
