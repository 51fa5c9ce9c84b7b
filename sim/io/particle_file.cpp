#include "sim/io/particle_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "sim/io/readers/file_part.hpp"
#include "sim/io/storage/checksum.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/slices.hpp"

namespace starling::sim {
namespace {

namespace fs = std::filesystem;
using detail::FilePart;

struct Format {
  bool (*matches)(const fs::path&);
  FilePart (*read)(const fs::path&, const ReadOptions&);
};

constexpr std::array formats{Format{.matches = detail::is_gadget_binary, .read = detail::read_gadget_binary},
                             Format{.matches = detail::is_hdf5, .read = detail::read_gadget_hdf5},
                             Format{.matches = detail::is_tipsy, .read = detail::read_tipsy},
                             Format{.matches = detail::is_text, .read = detail::read_text_table}};

const Format* format_of(const fs::path& path) {
  const auto* found =
      std::ranges::find_if(formats, [&](const Format& format) { return format.matches(path); });
  return found == formats.end() ? nullptr : found;
}

FilePart read_own_slice(const fs::path& path, const ReadOptions& options) {
  if (fs::is_other(path)) {
    throw std::runtime_error("a pipe or a device, which cannot be read twice; save it to a file first");
  }
  if (fs::file_size(path) == 0) {  // Throws for a missing file or a directory.
    throw std::runtime_error("the file is empty");
  }
  if (!std::ifstream(path)) {
    throw std::system_error(errno, std::generic_category());
  }
  const Format* format = format_of(path);
  if (format == nullptr || format->read == detail::read_tipsy || format->read == detail::read_text_table) {
    // These two have no mark of their own.
    if (const std::string_view foreign = detail::foreign_format_of(path); !foreign.empty())
      throw std::runtime_error(fmt::format("this is {}", foreign));
  }
  if (format == nullptr) {
    throw std::runtime_error(std::string(detail::unknown_format));
  }
  if ((!options.columns.empty() || options.skip_rows > 0) && format->read != detail::read_text_table) {
    throw std::runtime_error(fmt::format("input.{} is for text tables, and this is none",
                                         options.skip_rows > 0 ? "skip_rows" : "columns"));
  }
  return format->read(path, options);
}

FilePart read_part(const fs::path& path, const ReadOptions& options) {
  return naming_file(path, [&] {
    FilePart part;
    options.ranks.agree_on([&] {
      try {
        part = read_own_slice(path, options);
      } catch (const fs::filesystem_error& error) {
        throw std::runtime_error(error.code().message());
      }
    });
    if (part.finish) std::exchange(part.finish, {})(part.content);
    detail::check_values(part.content);
    part.content.paths = {path};
    return part;
  });
}

bool ends_in_number(const fs::path& name) {
  const std::string ending = name.extension().string();
  return ending.size() > 1 && ending.find_first_not_of("0123456789", 1) == std::string::npos;
}

/// The files of a set are called NAME.0, NAME.1, ... or NAME.0.hdf5, NAME.1.hdf5, ...
std::vector<fs::path> files_of_set(const fs::path& member, std::uint64_t files) {
  const fs::path suffix = ends_in_number(member) ? fs::path() : member.extension();
  const fs::path numbered = suffix.empty() ? member : member.parent_path() / member.stem();
  if (!ends_in_number(numbered)) {
    throw std::runtime_error(
        fmt::format("the header says it is one of {} files, but its name has no number such as .0", files));
  }
  std::vector<fs::path> paths;
  for (std::uint64_t i = 0; i < files; ++i) {
    paths.push_back(fs::path(numbered).replace_extension(std::to_string(i)) += suffix);
    if (!fs::exists(paths.back())) {
      throw std::runtime_error(fmt::format("the header says it is one of {} files, but {} is missing", files,
                                           paths.back().string()));
    }
  }
  return paths;
}

void append(ParticleFile& whole, const ParticleFile& part) {
  Particles& to = whole.particles;
  const Particles& from = part.particles;
  if (from.time != to.time) {
    throw std::runtime_error(fmt::format("its time is {}, but the first file's is {}", from.time, to.time));
  }
  require_room_for(to.ranks.sum(to.size() + from.size()), to.ranks);
  detail::append_particles(from, to);

  whole.lacking.id |= part.lacking.id;
  whole.lacking.mass |= part.lacking.mass;
  whole.lacking.velocity |= part.lacking.velocity;
  whole.lacking.internal_energy |= part.lacking.internal_energy;
  whole.holds_entropy |= part.holds_entropy;
  if (whole.foreign_physics.empty()) whole.foreign_physics = part.foreign_physics;
  for (const std::string& note : part.notes) {
    if (std::ranges::count(whole.notes, note) == 0) whole.notes.push_back(note);
  }
}

ParticleFile read_set(const std::vector<fs::path>& paths, const detail::Communicator& ranks) {
  ParticleFile whole = read_part(paths.front(), {.ranks = ranks}).content;
  std::vector<std::size_t> sizes{whole.particles.size()};
  for (const fs::path& path : std::span(paths).subspan(1)) {
    const ParticleFile part = read_part(path, {.ranks = ranks}).content;
    naming_file(path, [&] { append(whole, part); });
    sizes.push_back(part.particles.size());
  }
  detail::join_lists(whole.particles, sizes);
  // Starling's own sets then read alike, however many ranks wrote them.
  if (!whole.scene_text.empty()) detail::order_by_type(whole.particles);
  whole.paths = paths;
  return whole;
}

}  // namespace

bool is_binary_particle_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && format_of(path) != nullptr && !detail::is_text(path);
}

std::string fingerprint_of(const fs::path& path) {
  return naming_file(path, [&] {
    const std::uint64_t files = detail::is_gadget_binary(path) ? detail::files_in_gadget_binary_set(path)
                                : detail::is_hdf5(path)        ? detail::files_in_hdf5_set(path)
                                                               : 1;
    std::uintmax_t bytes = 0;
    std::uint32_t sum = 0;
    for (const fs::path& member : files > 1 ? files_of_set(path, files) : std::vector{path}) {
      bytes += fs::file_size(member);
      sum = detail::checksum_of(member, 0, sum);
    }
    return fmt::format("{} bytes with CRC-32 {:08x}", bytes, sum);
  });
}

ParticleFile read_particle_file(const fs::path& path, const ReadOptions& options) {
  FilePart part = read_part(path, options);
  if (part.files_in_set > 1) {
    part.content = {};
    part.content =
        read_set(naming_file(path, [&] { return files_of_set(path, part.files_in_set); }), options.ranks);
  }
  ParticleFile& file = part.content;
  file.foreign_physics = options.ranks.first_text(file.foreign_physics);  // which only some may have met
  if (detail::total_count(file.particles) == 0) {
    throw std::runtime_error(path.string() + ": the file holds no particles");
  }
  const auto counts = count_by_type(file.particles);
  const auto low_word = [](std::uint64_t count) { return static_cast<std::uint32_t>(count); };
  if (part.set_counts != PerType<std::uint64_t>{} &&
      !std::ranges::equal(part.set_counts, counts, {}, low_word, low_word)) {
    file.notes.push_back(fmt::format("the header's totals are {}, but the particles present are {}",
                                     fmt::join(part.set_counts, ", "), fmt::join(counts, ", ")));
  }
  return std::move(file);
}

}  // namespace starling::sim
