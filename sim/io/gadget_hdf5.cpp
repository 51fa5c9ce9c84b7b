// GADGET-style HDF5, in the dialects of GADGET, AREPO, GIZMO, SWIFT and Starling itself.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "sim/io/file_part.hpp"
#include "sim/io/hdf5.hpp"
#include "sim/io/hdf5_description.hpp"
#include "sim/particles/words.hpp"

namespace starling::sim::detail {
namespace {

using hdf5::Object;

std::uint64_t to_count(double value, const std::string& attribute) {
  if (std::isnan(value) || value < 0 || value > 0x1p53 || value != std::floor(value)) {
    throw std::runtime_error(fmt::format("the header's {} holds {}, which is not a count", attribute, value));
  }
  return static_cast<std::uint64_t>(value);
}

/// Codes built for other numbers of types write shorter or longer arrays.
PerType<std::uint64_t> read_counts(const Object& header, const std::string& attribute) {
  const std::vector<double> stored = header.numbers(attribute);
  PerType<std::uint64_t> counts{};
  for (std::size_t type = 0; type < stored.size(); ++type) {
    if (type < particle_types) {
      counts[type] = to_count(stored[type], attribute);
    } else if (stored[type] != 0) {
      throw std::runtime_error(fmt::format("it has particles of type {}; Starling knows types 0 to 5", type));
    }
  }
  return counts;
}

/// The datasets of one particle type, each checked against the header's count when it is opened.
class TypeGroup {
 public:
  TypeGroup(const Object& file, std::size_t type, std::uint64_t count)
      : name_(fmt::format("PartType{}", type)), group_(file.child(name_)), count_(count) {}

  void require_positions() const {
    const std::optional<Object> positions = open({"Coordinates"}, 3);
    if (count_ > 0 && !(positions && positions->is_stored())) {
      throw std::runtime_error(fmt::format(
          "the header counts {} particles in {}, but their Coordinates are missing", count_, name_));
    }
  }

  /// Reads the first of `names` that exists, and tells whether one did.
  template <class T>
  [[nodiscard]] bool read(std::initializer_list<const char*> names, std::span<T> values) const {
    const std::optional<Object> dataset = open(names, values.size() / count_);
    if (dataset) {
      dataset->read(values);
    }
    return dataset.has_value();
  }

 private:
  [[nodiscard]] std::optional<Object> open(std::initializer_list<const char*> names, hsize_t columns) const {
    for (const char* name : names) {
      if (std::optional<Object> dataset = group_ ? group_->child(name) : std::nullopt) {
        const std::vector<hsize_t> shape = dataset->shape();
        if (shape != std::vector<hsize_t>{count_, columns} &&
            shape != std::vector<hsize_t>{count_ * columns}) {
          throw std::runtime_error(fmt::format("the header counts {} particles, but {}/{} has shape ({})",
                                               count_, name_, name, fmt::join(shape, ", ")));
        }
        return dataset;
      }
    }
    return std::nullopt;
  }

  std::string name_;
  std::optional<Object> group_;
  std::uint64_t count_;
};

void read_particles(const Object& file, const Object& header, ParticleFile& content) {
  const PerType<std::uint64_t> counts = read_counts(header, "NumPart_ThisFile");
  std::vector<double> mass_table = header.numbers("MassTable");
  mass_table.resize(particle_types);

  // No memory is taken on the header's word alone.
  for (std::size_t type = 0; type < particle_types; ++type) {
    TypeGroup(file, type, counts[type]).require_positions();
  }
  Particles& particles = content.particles = allocate_by_type(counts);

  Lacking& lacking = content.lacking;
  for (std::size_t type = 0, first = 0; type < particle_types; first += counts[type++]) {
    if (counts[type] == 0) {
      continue;
    }
    const TypeGroup group(file, type, counts[type]);
    const auto share = [&](auto& field) { return std::span(field).subspan(first, counts[type]); };
    std::ignore = group.read({"Coordinates"}, components(share(particles.position)));
    lacking.velocity[type] = !group.read({"Velocities", "Velocity"}, components(share(particles.velocity)));
    lacking.id[type] = !group.read({"ParticleIDs"}, share(particles.id));
    if (!group.read({"Masses", "Mass", "DynamicalMasses"}, share(particles.mass))) {
      std::ranges::fill(share(particles.mass), mass_table[type]);
      lacking.mass[type] = mass_table[type] == 0;
    }
    if (type == index_of(ParticleType::gas)) {
      lacking.internal_energy =
          !group.read({"InternalEnergy", "InternalEnergies"}, share(particles.internal_energy));
    }
  }
}

/// Leaves out what a simulation finds anew.
void note_unread_datasets(const Object& file, ParticleFile& content) {
  std::set<std::string> names;
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (const std::optional<Object> group = file.child(fmt::format("PartType{}", type))) {
      for (const std::string& name : group->child_names()) names.insert(excerpt(name));
    }
  }
  for (const char* known :
       {"Coordinates", "Velocities", "Velocity", "ParticleIDs", "Masses", "Mass", "DynamicalMasses",
        "InternalEnergy", "InternalEnergies", "Density", "Densities", "SmoothingLength", "SmoothingLengths",
        "Acceleration", "Potential", "Potentials"}) {
    names.erase(known);
  }
  if (!names.empty()) {
    content.notes.push_back(fmt::format("unknown datasets are skipped: {}", fmt::join(names, ", ")));
  }
}

}  // namespace

bool is_hdf5(const std::filesystem::path& path) { return Object::is_file(path); }

FilePart read_gadget_hdf5(const std::filesystem::path& path, const ReadOptions& /*options*/) {
  const Object file = Object::open_file(path);
  const std::optional<Object> header = file.child("Header");
  if (!header || !header->has_attribute("NumPart_ThisFile")) {
    if (file.child("Checkpoint")) {
      throw std::runtime_error("this is a checkpoint: go on from it with the first command and --resume");
    }
    throw std::runtime_error("an HDF5 file, but not a GADGET file: it has no Header/NumPart_ThisFile");
  }
  require_known_snapshot_version(file);

  FilePart part;
  if (const std::vector<double> files = header->numbers("NumFilesPerSnapshot"); !files.empty()) {
    part.files_in_set = to_count(files.front(), "NumFilesPerSnapshot");
  }
  part.set_counts = read_counts(*header, "NumPart_Total");
  part.content.format = "GADGET-style HDF5";
  read_particles(file, *header, part.content);
  read_description(file, part.content);
  note_unread_datasets(file, part.content);
  return part;
}

}  // namespace starling::sim::detail
