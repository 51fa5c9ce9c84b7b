// GADGET-style HDF5, in the dialects of GADGET, AREPO, GIZMO, SWIFT and Starling itself.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/io/readers/file_part.hpp"
#include "sim/io/readers/hdf5_description.hpp"
#include "sim/io/storage/hdf5.hpp"
#include "sim/particles/columns.hpp"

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

/// A file that was written by hand may have no counts but the lengths of its datasets.
PerType<std::uint64_t> counts_of_datasets(const Object& file) {
  PerType<std::uint64_t> counts{};
  for (std::size_t type = 0; type < particle_types; ++type) {
    const std::optional<Object> group = file.child(fmt::format("PartType{}", type));
    if (const std::optional<Object> positions = group ? group->child("Coordinates") : std::nullopt) {
      const std::vector<hsize_t> shape = positions->shape();
      counts[type] = shape.empty() ? 0 : shape.front() / (shape.size() == 1 ? 3 : 1);
    }
  }
  return counts;
}

[[noreturn]] void refuse_other_layout(const Object& file) {
  if (file.child("Checkpoint")) {
    throw std::runtime_error("this is a checkpoint: go on from it with the first command and --resume");
  }
  if (file.child("header") && file.child("particles"))
    throw std::runtime_error(fmt::format("this is {}", phantom_advice));
  if (file.child("Step#0") || file.child("Step#1"))
    throw std::runtime_error(fmt::format("this is {}", nbody6_advice));
  const std::optional<Object> sets = file.child("particles");
  if (file.child("AMUSE_INF") || (sets && sets->child("0000000001"))) {
    throw std::runtime_error(
        "this is an AMUSE file: write a table with write_set_to_file(particles, name, \"txt\") or a GADGET "
        "file with \"gadget\", or give its arrays to starling.Simulation in Python");
  }
  throw std::runtime_error(
      "an HDF5 file, but not a GADGET file: it has no Header/NumPart_ThisFile, and no PartType group with "
      "Coordinates");
}

/// The datasets of one particle type, each checked against the header's count when it is opened.
class TypeGroup {
 public:
  TypeGroup(const Object& file, std::size_t type, std::uint64_t count, Stretch own)
      : name_(fmt::format("PartType{}", type)), group_(file.child(name_)), count_(count), own_(own) {}

  void require_positions() const {
    const std::optional<Object> positions = open({"Coordinates"}, 3);
    if (count_ > 0 && !(positions && positions->is_stored())) {
      throw std::runtime_error(fmt::format(
          "the header counts {} particles in {}, but their Coordinates are missing", count_, name_));
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return group_ && group_->child(name); }

  /// Reads this rank's rows of the first of `names` that exists, and tells whether one did.
  template <class T>
  [[nodiscard]] bool read(std::initializer_list<const char*> names, std::span<T> values,
                          hsize_t columns = 1) const {
    const std::optional<Object> dataset = open(names, columns);
    if (dataset) {
      dataset->read(values, columns * own_.first);
    }
    return dataset.has_value();
  }

  /// Of a dataset with a row for each particle, and otherwise 1.
  [[nodiscard]] hsize_t columns_of(const std::string& name) const {
    const std::optional<Object> dataset = group_ ? group_->child(name) : std::nullopt;
    const std::vector<hsize_t> shape = dataset ? dataset->shape() : std::vector<hsize_t>{};
    return shape.size() == 2 && shape[1] > 0 && dataset && dataset->is_stored() ? shape[1] : 1;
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
  Stretch own_;
};

void read_extra_inputs(const TypeGroup& group, ParticleType type, const SliceByType& slice,
                       Particles& particles) {
  for (const Field& field : fields) {
    const std::string name(field.name == "material" && group.has("MaterialID") ? "MaterialID"
                                                                               : field.dataset);
    if (!is_extra(field) || !field.is_input || name.empty() || !includes(field.carriers, type) ||
        !group.has(name))
      continue;
    std::vector<double>& column = particles.extra[std::string(field.name)];
    column.resize(particles.size());
    // GIZMO's Metallicity goes on with the single elements.
    const std::span<double> own = slice.part_of(column, index_of(type));
    const hsize_t columns = field.name == "metallicity" ? group.columns_of(name) : 1;
    std::vector<double> rows(columns * own.size());
    std::ignore = group.read({name.c_str()}, std::span(rows), columns);
    for (std::size_t i = 0; i < own.size(); ++i) own[i] = rows[i * columns];
  }
}

void read_particles(const Object& file, const PerType<std::uint64_t>& counts, std::vector<double> mass_table,
                    const SliceByType& slice, ParticleFile& content) {
  mass_table.resize(particle_types);

  // No memory is taken on the header's word alone.
  for (std::size_t type = 0; type < particle_types; ++type) {
    TypeGroup(file, type, counts[type], {}).require_positions();
  }
  Particles& particles = content.particles = slice.allocate();

  Lacking& lacking = content.lacking;
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (counts[type] == 0) {
      continue;
    }
    const TypeGroup group(file, type, counts[type], slice.of(type));
    const auto share = [&](auto& field) { return slice.part_of(field, type); };
    std::ignore = group.read({"Coordinates"}, components(share(particles.position)), 3);
    lacking.velocity[type] =
        !group.read({"Velocities", "Velocity"}, components(share(particles.velocity)), 3);
    lacking.id[type] = !group.read({"ParticleIDs"}, share(particles.id));
    if (!group.read({"Masses", "Mass", "DynamicalMasses"}, share(particles.mass))) {
      std::ranges::fill(share(particles.mass), mass_table[type]);
      lacking.mass[type] = mass_table[type] == 0;
    }
    read_extra_inputs(group, static_cast<ParticleType>(type), slice, particles);
    if (type == index_of(ParticleType::gas)) {
      lacking.internal_energy =
          !group.read({"InternalEnergy", "InternalEnergies"}, share(particles.internal_energy));
    }
  }
}

bool holds_values(const Object& group) {
  return std::ranges::any_of(std::array{"Velocities", "Velocity", "ParticleIDs", "Masses", "Mass",
                                        "DynamicalMasses", "InternalEnergy", "InternalEnergies"},
                             [&](const char* name) {
                               const std::optional<Object> dataset = group.child(name);
                               return dataset && std::ranges::count(dataset->shape(), 0U) == 0;
                             });
}

std::uint64_t files_in_set(const Object& header) {
  const std::vector<double> files = header.numbers("NumFilesPerSnapshot");
  return files.empty() ? 1 : to_count(files.front(), "NumFilesPerSnapshot");
}

/// Leaves out what a simulation finds anew.
void note_unread_datasets(const Object& file, const PerType<std::uint64_t>& counts, ParticleFile& content) {
  std::set<std::string> names;
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (const std::optional<Object> group = file.child(fmt::format("PartType{}", type))) {
      for (const std::string& name : group->child_names()) names.insert(excerpt(name));
      if (counts[type] == 0 && holds_values(*group))
        content.notes.push_back(
            fmt::format("PartType{} is skipped, since no particles of its type are counted", type));
    }
  }
  for (const Field* field : shown_fields()) names.erase(std::string(field->dataset));
  for (const char* in_other_codes : {"Velocity", "Mass", "DynamicalMasses", "InternalEnergies", "Densities",
                                     "SmoothingLengths", "Potentials", "Pressures", "MaterialID"}) {
    names.erase(in_other_codes);
  }
  if (!names.empty()) {
    content.notes.push_back(fmt::format("unknown datasets are skipped: {}", fmt::join(names, ", ")));
  }
}

}  // namespace

bool is_hdf5(const std::filesystem::path& path) { return Object::is_file(path); }

std::uint64_t files_in_hdf5_set(const std::filesystem::path& path) {
  const Object file = Object::open_file(path);
  const std::optional<Object> header = file.child("Header");
  return header ? files_in_set(*header) : 1;
}

FilePart read_gadget_hdf5(const std::filesystem::path& path, const ReadOptions& options) {
  const Object file = Object::open_file(path);
  const std::optional<Object> header = file.child("Header");
  const bool is_counted = header && header->has_attribute("NumPart_ThisFile");
  const PerType<std::uint64_t> counts =
      is_counted ? read_counts(*header, "NumPart_ThisFile") : counts_of_datasets(file);
  if (!is_counted && counts == PerType<std::uint64_t>{}) refuse_other_layout(file);
  require_known_snapshot_version(file);

  FilePart part;
  if (header) {
    part.files_in_set = files_in_set(*header);
    part.set_counts = read_counts(*header, "NumPart_Total");
  }
  part.content.format = "GADGET-style HDF5";
  read_particles(file, counts, header ? header->numbers("MassTable") : std::vector<double>{},
                 SliceByType(counts, options.ranks), part.content);
  read_description(file, counts, part.content);
  note_unread_datasets(file, counts, part.content);
  return part;
}

}  // namespace starling::sim::detail
