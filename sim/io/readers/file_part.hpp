// What the format readers share. Each reads one file of a set into a FilePart, and names no file in its
// faults. Each rank reads a slice, with no messages.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "sim/io/particle_file.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim::detail {

struct FilePart {
  ParticleFile content;
  std::uint64_t files_in_set = 1;       ///< Old files say 0 for 1.
  PerType<std::uint64_t> set_counts{};  ///< What the header claims for the whole set. Old files leave it 0.
  std::function<void(ParticleFile&)> finish = {};  ///< What needs messages.
};

/// This rank's even slice of particles that come one type after another, as GADGET stores them.
class SliceByType {
 public:
  explicit SliceByType(const PerType<std::uint64_t>& counts, const Communicator& ranks = {});

  /// Zeroed, with their types set.
  [[nodiscard]] Particles allocate() const;

  [[nodiscard]] Stretch of_all() const { return own_; }
  /// Which of the type's particles it has.
  [[nodiscard]] Stretch of(std::size_t type) const { return types_[type].part_of(own_); }
  /// Where those are in a column of the slice.
  template <class T>
  [[nodiscard]] std::span<T> part_of(std::vector<T>& column, std::size_t type) const {
    const Stretch rows = own_.part_of(types_[type]);
    return std::span(column).subspan(rows.first, rows.size());
  }

 private:
  Communicator ranks_;
  PerType<Stretch> types_{};
  Stretch own_{};
};

/// For a file with no flag to say so, from its time, cosmology and box. Where that is doubtful it adds a
/// note.
void guess_whether_comoving(ParticleFile& file);

/// A header's value, which is often zero or junk where it is not used.
inline double usable_h(double stated) { return stated > 0.01 && stated < 10 ? stated : 1; }

/// The components of vectors, one after another.
inline std::span<double> components(std::span<Vector3d> vectors) {
  static_assert(sizeof(Vector3d) == 3 * sizeof(double));
  return {reinterpret_cast<double*>(vectors.data()), 3 * vectors.size()};
}

bool is_gadget_binary(const std::filesystem::path& path);
FilePart read_gadget_binary(const std::filesystem::path& path, const ReadOptions& options);
std::uint64_t files_in_gadget_binary_set(const std::filesystem::path& path);

bool is_hdf5(const std::filesystem::path& path);
FilePart read_gadget_hdf5(const std::filesystem::path& path, const ReadOptions& options);
std::uint64_t files_in_hdf5_set(const std::filesystem::path& path);

bool is_tipsy(const std::filesystem::path& path);
FilePart read_tipsy(const std::filesystem::path& path, const ReadOptions& options);

bool is_text(const std::filesystem::path& path);
FilePart read_text_table(const std::filesystem::path& path, const ReadOptions& options);

/// Up to 4 kB.
std::string opening_of(const std::filesystem::path& path);

/// What the file is and how to bring it in, if Starling knows its format but does not read it.
std::string_view foreign_format_of(const std::filesystem::path& path);

inline constexpr std::string_view phantom_advice =
    "a Phantom dump: write a GADGET file with `splash to gadget`, or a table with `splash to ascii`";
inline constexpr std::string_view nbody6_advice =
    "an NBODY6 snapshot: write its masses, positions and velocities as a table like dat.10, and read that "
    "with --set input.columns=m,x,y,z,vx,vy,vz";

inline constexpr std::string_view unknown_format =
    "not a GADGET file (binary or HDF5), a Tipsy file, or a table of numbers in UTF-8 or ASCII text";

/// Throws at the first number that no particle can have, on all ranks.
void check_values(const ParticleFile& file);

}  // namespace starling::sim::detail
