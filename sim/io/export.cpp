#include "sim/io/export.hpp"
#include "sim/particles/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/io/readers/tipsy.hpp"
#include "sim/io/snapshot_parts.hpp"
#include "sim/io/storage/whole_file.hpp"

namespace starling::sim {
namespace {

using Notes = std::vector<std::string>;

class BinaryOutput {
 public:
  BinaryOutput(std::ostream& stream, std::endian order, bool in_double)
      : stream_(*stream.rdbuf()), whole_(stream), order_(order), in_double_(in_double) {}

  template <class T>
  void put(T value) {
    auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (order_ != std::endian::native) std::ranges::reverse(bytes);
    if (stream_.sputn(bytes.data(), sizeof(T)) != sizeof(T)) whole_.setstate(std::ios::badbit);
  }

  void put_real(double value) {
    if (in_double_) return put(value);
    if (std::abs(value) > std::numeric_limits<float>::max()) {
      throw std::runtime_error(
          fmt::format("{:g} is too large for single precision; use --double or another format", value));
    }
    put(static_cast<float>(value));
  }

  void put_real(const Vector3d& vector) {
    for (const double value : {vector.x, vector.y, vector.z}) put_real(value);
  }

  void put_zeros(std::size_t bytes) {
    while (bytes-- > 0) put('\0');
  }

 private:
  std::streambuf& stream_;
  std::ostream& whole_;
  std::endian order_;
  bool in_double_;
};

/// The particles' places, ordered by `rank` of their type and otherwise as they are.
template <class Rank>
std::vector<std::uint32_t> places_by(const Particles& particles, Rank rank) {
  std::vector<std::uint32_t> places;
  places.reserve(particles.size());
  for (std::size_t wanted = 0; wanted < particle_types; ++wanted) {
    for (std::uint32_t i = 0; i < particles.size(); ++i) {
      if (rank(particles.type[i]) == wanted) places.push_back(i);
    }
  }
  return places;
}

Vector3d rounded_position(const Export& job, std::size_t i) {
  const Vector3d& position = job.particles.position[i];
  return job.in_double ? position : detail::safe_to_round(position, job.labels.box);
}

std::string note_on_losses(const Export& job, std::string what_is_lost) {
  if (job.particles.extra.contains("formation_time")) what_is_lost.insert(0, "ages of stars, ");
  if (job.particles.extra.contains("metallicity")) what_is_lost.insert(0, "metals, ");
  if (job.particles.extra.contains("material")) what_is_lost.insert(0, "materials, ");
  if (job.labels.cosmology)
    return fmt::format("the numbers are comoving, as GADGET has them, and this format holds no {}",
                       what_is_lost);
  return fmt::format("this format holds no {}; to run the file, add --set units.G={}", what_is_lost,
                     job.labels.gravity.constant);
}

void put_gadget_header(BinaryOutput& out, const Export& job, const PerType<std::uint64_t>& counts) {
  const auto put_counts = [&] {
    for (const std::uint64_t count : counts) out.put(static_cast<std::uint32_t>(count));
  };
  put_counts();
  out.put_zeros(particle_types * sizeof(double));  // The mass table.
  out.put(job.particles.time);
  const Cosmology cosmology = job.labels.header_cosmology();
  out.put(job.labels.redshift_at(job.particles.time));
  out.put_zeros(8);  // Two flags.
  put_counts();
  out.put(0);  // No cooling.
  out.put(1);  // Files in the set.
  out.put(job.labels.header_box_size());
  out.put(cosmology.omega_matter);
  out.put(cosmology.omega_lambda);
  out.put(cosmology.h);
  out.put_zeros(36);  // Three flags, and the totals' high words.
  out.put(job.in_double ? 1 : 0);
  out.put_zeros(56);
}

template <bool labelled>
Notes export_gadget(const Export& job) {
  const Particles& particles = job.particles;
  const PerType<std::uint64_t> counts = count_by_type(particles);
  const std::vector<std::uint32_t> all = places_by(particles, index_of);
  const std::span<const std::uint32_t> gas = std::span(all).first(counts[index_of(ParticleType::gas)]);
  const bool has_long_ids = std::ranges::max(particles.id) > std::numeric_limits<std::uint32_t>::max();

  write_whole_stream(job.path, [&](std::ostream& stream) {
    BinaryOutput out(stream, std::endian::little, job.in_double);
    const auto block = [&](std::string_view label, std::uint64_t bytes, const auto& put_content) {
      if (bytes + 8 > std::numeric_limits<std::int32_t>::max()) {
        throw std::runtime_error("too many particles for a GADGET block, which holds 2 GB; use HDF5");
      }
      if (labelled) {
        out.put(8);
        for (const char letter : label) out.put(letter);
        out.put(static_cast<std::uint32_t>(bytes + 8));
        out.put(8);
      }
      out.put(static_cast<std::uint32_t>(bytes));
      put_content();
      out.put(static_cast<std::uint32_t>(bytes));
    };
    const auto reals = [&]<class T>(std::string_view label, const std::vector<T>& field,
                                    std::span<const std::uint32_t> places) {
      if (places.empty()) return;
      block(label, places.size() * sizeof(T) / (job.in_double ? 1 : 2), [&] {
        for (const std::uint32_t i : places) out.put_real(field[i]);
      });
    };
    block("HEAD", 256, [&] { put_gadget_header(out, job, counts); });
    block("POS ", all.size() * (job.in_double ? 24 : 12), [&] {
      for (const std::uint32_t i : all) out.put_real(rounded_position(job, i));
    });
    reals("VEL ", particles.velocity, all);
    block("ID  ", all.size() * (has_long_ids ? 8 : 4), [&] {
      for (const std::uint32_t i : all)
        has_long_ids ? out.put(particles.id[i]) : out.put(static_cast<std::uint32_t>(particles.id[i]));
    });
    reals("MASS", particles.mass, all);
    reals("U   ", particles.internal_energy, gas);
    reals("RHO ", particles.density, gas);
    reals("HSML", particles.smoothing_length, gas);
  });
  return {note_on_losses(job, "units, softening or settings")};
}

std::size_t tipsy_family_of(ParticleType type) { return std::min<std::size_t>(index_of(type), 2); }

Notes export_tipsy(const Export& job) {
  namespace tipsy = detail::tipsy;
  if (job.in_double) throw std::runtime_error("Tipsy files have no double precision");
  const Particles& particles = job.particles;
  write_whole_stream(job.path, [&](std::ostream& stream) {
    BinaryOutput out(stream, std::endian::big, false);
    std::array<std::uint32_t, tipsy::families.size()> counts{};
    for (const ParticleType type : particles.type) ++counts[tipsy_family_of(type)];
    out.put(particles.time);
    out.put(static_cast<std::uint32_t>(particles.size()));
    out.put(3);
    for (const std::uint32_t count : counts) out.put(count);
    out.put_zeros(tipsy::padded_header_bytes - tipsy::header_bytes);

    for (const std::uint32_t i : places_by(particles, tipsy_family_of)) {
      const tipsy::Family& family = tipsy::families[tipsy_family_of(particles.type[i])];
      const auto [x, y, z] = rounded_position(job, i);
      const auto [vx, vy, vz] = particles.velocity[i];
      std::array<double, tipsy::families[0].floats> row{particles.mass[i], x, y, z, vx, vy, vz};
      row[family.softening] =
          job.labels.gravity.softening[index_of(particles.type[i])] / tipsy::softening_in_starlings;
      if (family.type == ParticleType::gas) {
        row[tipsy::gas_density] = particles.density[i];
        row[tipsy::gas_temperature] = particles.internal_energy[i];
      }
      for (const double value : std::span(row).first(family.floats)) out.put_real(value);
    }
  });

  Notes notes{note_on_losses(job, "IDs, units or settings")};
  if (const double constant = job.labels.gravity.constant; constant != 1 && constant != 0) {
    notes.push_back(
        fmt::format("Tipsy's other readers, such as ChaNGa and pynbody, take G = 1 and not {:g}; for them, "
                    "convert with --unit-gravity, which multiplies the masses by G",
                    constant));
  }
  TypeSet types = types_in(particles);
  if (types[index_of(ParticleType::gas)])
    notes.emplace_back("the temperature field holds the internal energy");
  for (const tipsy::Family& family : tipsy::families) types.reset(index_of(family.type));
  if (types.any()) notes.emplace_back("disc, bulge and sink particles become stars");
  return notes;
}

Notes export_text(const Export& job) {
  const Particles& particles = job.particles;
  const bool has_gas = !particles.internal_energy.empty();
  write_whole_stream(job.path, [&](std::ostream& stream) {
    stream << "id,type,mass,x,y,z,vx,vy,vz" << (has_gas ? ",u\n" : "\n");
    for (std::size_t i = 0; i < particles.size() && stream; ++i) {
      const auto [x, y, z] = particles.position[i];
      const auto [vx, vy, vz] = particles.velocity[i];
      // fmt writes the shortest text that reads back as the same double.
      stream << fmt::format("{},{},{},{},{},{},{},{},{}", particles.id[i], index_of(particles.type[i]),
                            particles.mass[i], x, y, z, vx, vy, vz)
             << (has_gas ? fmt::format(",{}\n", particles.internal_energy[i]) : "\n");
    }
  });
  return {note_on_losses(job, "time, units, softening or settings")};
}

Notes export_hdf5(const Export& job) {
  write_snapshot(job.path, job.particles, job.labels);
  return {};
}

}  // namespace

std::span<const ExportFormat> export_formats() {
  static constexpr std::array formats{
      ExportFormat{.name = "hdf5", .extensions = " .hdf5 .h5 .hdf ", .write = export_hdf5},
      ExportFormat{
          .name = "gadget1", .extensions = " .dat .gadget .gadget1 .g1 ", .write = export_gadget<false>},
      ExportFormat{.name = "gadget2", .extensions = " .gadget2 .g2 ", .write = export_gadget<true>},
      ExportFormat{.name = "tipsy", .extensions = " .tipsy .std ", .write = export_tipsy},
      ExportFormat{.name = "text", .extensions = " .csv .txt ", .write = export_text}};
  return formats;
}

const ExportFormat& export_format_for(const std::filesystem::path& path, std::string_view name) {
  const std::string extension = detail::lower_case(path.extension().string());
  std::string names;
  for (const ExportFormat& format : export_formats()) {
    if (name.empty() ? detail::is_listed(extension, format.extensions) : format.name == name) return format;
    names += fmt::format(" {}", format.name);
  }
  throw std::runtime_error(fmt::format(
      "{}: cannot tell the format from the name; give one of these with --format, or format= in Python:{}",
      path.string(), names));
}

}  // namespace starling::sim
