#include "sim/io/snapshot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>

#include "sim/host/words.hpp"
#include "sim/io/snapshot_parts.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim {
namespace {

using detail::write_dimension;
using detail::write_parameters;
using detail::write_space;
using hdf5::Object;

void write_header(const Object& header, const PerType<std::uint64_t>& counts, const detail::FileSet& set,
                  double time, const SnapshotLabels& labels) {
  PerType<std::int32_t> in_file{};
  PerType<std::uint32_t> total{};
  PerType<std::uint32_t> high_word{};
  for (std::size_t type = 0; type < particle_types; ++type) {
    in_file[type] = static_cast<std::int32_t>(counts[type]);
    total[type] = static_cast<std::uint32_t>(set.counts[type]);
    high_word[type] = static_cast<std::uint32_t>(set.counts[type] >> 32U);
  }
  header.set("NumPart_ThisFile", in_file);
  header.set("NumPart_Total", total);
  header.set("NumPart_Total_HighWord", high_word);
  header.set("MassTable", PerType<double>{});
  header.set("Time", time);
  header.set("Redshift", labels.redshift_at(time));
  header.set("NumFilesPerSnapshot", static_cast<std::int32_t>(set.files));
  write_space(header, labels);
  const auto is_on = [&](const char* key) {
    return labels.keys.contains(key) && labels.keys.at(key).front() > 0;
  };
  const bool forms_stars = is_on("stars.efficiency");
  header.set("Flag_Sfr", forms_stars ? 1 : 0);
  header.set("Flag_Cooling", is_on("gas.cooling") ? 1 : 0);
  header.set("Flag_Feedback", forms_stars && is_on("stars.feedback") ? 1 : 0);
  header.set("Flag_StellarAge", forms_stars ? 1 : 0);
  header.set("Flag_Metals", forms_stars ? 1 : 0);
  header.set("Flag_Entropy_ICs", 0);
  header.set("Flag_DoublePrecision", labels.is_single_precision ? 0 : 1);
}

void write_own_group(const Object& group, const SnapshotLabels& labels) {
  constexpr std::array kernels{"cubic spline", "Wendland C2", "Wendland C4"};
  group.set_text("Version", STARLING_VERSION);
  group.set("SnapshotFormat", snapshot_format);
  group.set("ChangesToCome", labels.changes_to_come);
  if (const Units& units = labels.units;
      units.is_chosen && Units{units.length, units.mass, units.velocity}.is_made_up())
    group.set("ChoseUnits", 1);
  group.set_text("Kernel", fmt::format("{}; SmoothingLength is the full support radius",
                                       kernels[static_cast<std::size_t>(labels.kernel)]));
  group.write_text("SceneFile", labels.scene);
  group.create_group("Scene").set_all(labels.keys);
}

/// pynbody cannot work them out from the energies. They are only for show, so single precision serves.
void write_temperatures(const Object& group, const Particles& particles, double kelvin_per_energy) {
  std::vector<float> temperatures;
  for (std::size_t i = 0; i < particles.internal_energy.size(); ++i) {
    if (particles.type[i] == ParticleType::gas)
      temperatures.push_back(static_cast<float>(kelvin_per_energy * particles.internal_energy[i]));
  }
  std::ignore = group.write<float>("Temperature", temperatures);
}

template <class T>
void write_column(const Object& group, const detail::Field& field, std::span<const T> values,
                  const SnapshotLabels& labels) {
  const std::string name(field.dataset);
  const auto describe = [&](const Object& dataset) {
    if (!field.fixed_unit.empty()) return;  // readers know those by their names
    const bool is_scale_factor = labels.cosmology && field.name == "formation_time";
    write_dimension(dataset, is_scale_factor ? Dimension{} : field.dimension, labels,
                    field.dimension == dimension::time ? std::optional(0.0) : std::nullopt);
  };
  const auto write_reals = [&](std::span<const double> reals, hsize_t columns) {
    if (!labels.is_single_precision) return describe(group.write(name, reals, columns));
    const std::vector<float> narrow(reals.begin(), reals.end());
    if (!std::ranges::all_of(narrow, [](float real) { return std::isfinite(real); }))
      throw std::runtime_error(name + " are too large for output.precision = single");
    describe(group.write<float>(name, narrow, columns));
  };
  if constexpr (std::is_same_v<T, Vector3d>) {
    std::vector<Vector3d> inside;
    if (labels.is_single_precision && field.name == "position" && !labels.box.is_open()) {
      inside.reserve(values.size());
      for (const Vector3d& position : values) inside.push_back(detail::safe_to_round(position, labels.box));
      values = inside;
    }
    write_reals({&values.front().x, 3 * values.size()}, 3);
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    write_dimension(group.write(name, values), field.dimension, labels);
  } else if constexpr (std::is_same_v<T, double>) {
    if (!is_integer(field.element)) return write_reals(values, 1);
    const std::vector<std::uint32_t> whole(values.begin(), values.end());
    write_dimension(group.write<std::uint32_t>(name, whole), field.dimension, labels);
  }
}

void write_type(const Object& group, const Particles& particles, ParticleType type, std::uint64_t count,
                const SnapshotLabels& labels) {
  const auto first =
      static_cast<std::size_t>(std::ranges::find(particles.type, type) - particles.type.begin());
  const bool are_together = std::ranges::all_of(std::span(particles.type).subspan(first, count),
                                                [&](ParticleType other) { return other == type; });
  const auto is_wanted = [&](std::string_view dataset) {
    return labels.datasets.empty() || std::ranges::count(labels.datasets, dataset) > 0;
  };
  detail::for_each_column(particles, [&]<class T>(const detail::Field& field, const std::vector<T>& column) {
    if (column.empty() || field.dataset.empty() || !is_wanted(field.dataset) ||
        !detail::includes(field.carriers, type))
      return;
    std::vector<T> gathered;
    gathered.reserve(are_together ? 0 : count);
    for (std::size_t i = first; i < column.size() && !are_together; ++i) {
      if (particles.type[i] == type) gathered.push_back(column[i]);
    }
    write_column(group, field, std::span<const T>(are_together ? &column[first] : gathered.data(), count),
                 labels);
  });
  if (type == ParticleType::gas && labels.kelvin_per_energy > 0 && is_wanted("Temperature") &&
      !particles.extra.contains("temperature"))
    write_temperatures(group, particles, labels.kelvin_per_energy);
}

}  // namespace

void detail::write_member_of_set(const std::filesystem::path& path, const Particles& particles,
                                 const SnapshotLabels& labels, const FileSet& set) {
  detail::check_extra_fields(particles);
  const PerType<std::uint64_t> counts = count_by_type(particles);
  Object file = Object::create_file(path);
  write_header(file.create_group("Header"), counts, set, particles.time, labels);
  write_parameters(file.create_group("Parameters"), labels, particles.time);
  // Empty, but pynbody reads GADGET-4's unit attributes only if it is there.
  std::ignore = file.create_group("Config");
  write_own_group(file.create_group("Starling"), labels);
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (counts[type] > 0) {
      write_type(file.create_group(fmt::format("PartType{}", type)), particles,
                 static_cast<ParticleType>(type), counts[type], labels);
    }
  }
  file.close();
}

std::vector<std::string> detail::datasets_named(const std::vector<std::string>& names) {
  if (names.empty() || (names.size() == 1 && lower_case(names.front()) == "all")) return {};
  std::map<std::string_view, std::string_view> offered;
  for (const Field& field : fields) {
    if (!field.dataset.empty()) offered[field.plural] = field.dataset;
  }
  std::vector<std::string> datasets{"Coordinates", "Masses", "ParticleIDs"};
  for (const std::string& name : names) {
    const auto found = std::ranges::find_if(offered, [&](const auto& field) {
      return lower_case(name) == field.first || lower_case(name) == lower_case(field.second);
    });
    if (found == offered.end())
      throw std::runtime_error(fmt::format("output.fields takes all, or any of {}, but not \"{}\"",
                                           fmt::join(std::views::keys(offered), ", "), name));
    datasets.emplace_back(found->second);
  }
  return datasets;
}

void write_snapshot(const std::filesystem::path& path, const Particles& particles,
                    const SnapshotLabels& labels) {
  write_whole_file(path, [&](const std::filesystem::path& unfinished) {
    detail::write_member_of_set(unfinished, particles, labels, {1, count_by_type(particles)});
  });
}

}  // namespace starling::sim
