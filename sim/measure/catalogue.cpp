#include "sim/measure/catalogue.hpp"

#include <fmt/format.h>

#include <tuple>

#include "sim/io/snapshot_parts.hpp"
#include "sim/io/storage/whole_file.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim::detail {
namespace {

void write_groups(const hdf5::Object& group, const Haloes& haloes, const Particles& particles,
                  const SnapshotLabels& labels) {
  const std::size_t count = haloes.table.rows.size();
  std::vector<std::int32_t> lengths(count);
  std::vector<std::int32_t> by_type(count * particle_types);
  std::vector<std::int32_t> offsets(by_type.size());
  for (std::size_t halo = 0; halo < count; ++halo) {
    lengths[halo] = static_cast<std::int32_t>(haloes.first[halo + 1] - haloes.first[halo]);
    for (std::size_t place = haloes.first[halo]; place < haloes.first[halo + 1]; ++place)
      ++by_type[halo * particle_types + index_of(particles.type[haloes.members[place]])];
  }
  for (std::size_t i = particle_types; i < offsets.size(); ++i)
    offsets[i] = offsets[i - particle_types] + by_type[i - particle_types];
  std::ignore = group.write<std::int32_t>("GroupLen", lengths);
  std::ignore = group.write<std::int32_t>("GroupLenType", by_type, particle_types);
  std::ignore = group.write<std::int32_t>("GroupOffsetType", offsets, particle_types);
  std::ignore = group.write<std::int32_t>("GroupNsubs", std::vector<std::int32_t>(count, 0));
  std::ignore = group.write<std::int32_t>("GroupFirstSub", std::vector<std::int32_t>(count, -1));

  const auto write = [&](const char* name, const std::vector<const char*>& columns, const Dimension& powers) {
    std::vector<double> values(count * columns.size());
    for (std::size_t column = 0; column < columns.size(); ++column) {
      std::size_t halo = 0;
      for (const double value : haloes.table.column(columns[column]))
        values[halo++ * columns.size() + column] = value;
    }
    const hdf5::Object dataset = group.write<double>(name, values, columns.size());
    write_dimension(dataset, powers, labels,
                    powers == dimension::velocity ? std::optional(0.0) : std::nullopt);
  };
  write("GroupMass", {"total_mass"}, dimension::mass);
  write("GroupPos", {"centre_x", "centre_y", "centre_z"}, dimension::length);
  write("GroupCM", {"x", "y", "z"}, dimension::length);
  write("GroupVel", {"vx", "vy", "vz"}, dimension::velocity);
  write("Group_M_Mean200", {"m200m"}, dimension::mass);
  write("Group_R_Mean200", {"r200m"}, dimension::length);
  write("Group_M_Crit200", {"m200c"}, dimension::mass);
  write("Group_R_Crit200", {"r200c"}, dimension::length);
}

void write_catalogue_header(const hdf5::Object& header, const Haloes& haloes, double time,
                            const SnapshotLabels& labels) {
  for (const char* scope : {"ThisFile", "Total"}) {
    header.set(fmt::format("Ngroups_{}", scope), static_cast<std::int32_t>(haloes.table.rows.size()));
    header.set(fmt::format("Nids_{}", scope), static_cast<std::int32_t>(haloes.members.size()));
    header.set(fmt::format("Nsubhalos_{}", scope), 0);
    header.set(fmt::format("Nsubgroups_{}", scope), 0);
  }
  header.set("NumFiles", 1);
  header.set("Time", time);
  header.set("Redshift", labels.redshift_at(time));
  write_space(header, labels);
}

void order_by_halo(Particles& particles, std::vector<std::uint32_t> order) {
  std::vector<bool> is_member(particles.size());
  for (const std::uint32_t i : order) is_member[i] = true;
  for (std::uint32_t i = 0; i < is_member.size(); ++i) {
    if (!is_member[i]) order.push_back(i);
  }
  for_each_column(particles, [&]<class T>(const Field& /*field*/, std::vector<T>& column) {
    std::vector<T> ordered(column.size());
    for (std::size_t i = 0; i < ordered.size(); ++i) ordered[i] = column[order[i]];
    column = std::move(ordered);
  });
}

}  // namespace

std::array<std::filesystem::path, 4> catalogue_files(const std::filesystem::path& path) {
  const std::filesystem::path snapshot = std::filesystem::path(path).replace_extension(".particles.hdf5");
  const std::string name = snapshot.filename().string();
  if (name.starts_with("fof_subhalo_tab_"))
    throw std::runtime_error(
        path.string() +
        ": that name is needed for the link that pynbody opens; choose another, such as haloes_7.hdf5");
  return {path, snapshot, std::filesystem::path(path).replace_extension(".0.hdf5"),
          path.parent_path() / ("fof_subhalo_tab_" + name.substr(name.rfind('_') + 1))};
}

void write_catalogue(const std::filesystem::path& path, const Haloes& haloes, Particles particles,
                     const SnapshotLabels& labels) {
  const auto [catalogue, snapshot, for_yt, for_pynbody] = catalogue_files(path);
  write_whole_file(catalogue, [&](const std::filesystem::path& unfinished) {
    hdf5::Object file = hdf5::Object::create_file(unfinished);
    write_catalogue_header(file.create_group("Header"), haloes, particles.time, labels);
    write_parameters(file.create_group("Parameters"), labels, particles.time);
    write_groups(file.create_group("Group"), haloes, particles, labels);
    std::ignore = file.create_group("Subhalo");
    file.close();
  });
  for (const std::filesystem::path& link : {for_yt, for_pynbody}) {
    std::filesystem::remove(link);
    std::filesystem::create_symlink(catalogue.filename(), link);
  }
  order_by_halo(particles, haloes.members);
  write_snapshot(snapshot, particles, labels);
}

}  // namespace starling::sim::detail
