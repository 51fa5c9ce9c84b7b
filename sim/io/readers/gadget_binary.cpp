// GADGET's binary snapshots (Springel 2005). In format 1 the blocks come in a fixed order; in format 2 a
// small record with a four-letter label goes before each.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/io/readers/file_part.hpp"
#include "sim/io/readers/records.hpp"

namespace starling::sim::detail {
namespace {

constexpr std::uint64_t header_bytes = 256;
constexpr std::uint64_t label_bytes = 8;

struct Layout {
  bool labelled;
  std::endian order = std::endian::little;
};

/// The length of the first record tells both the format and the byte order.
std::optional<Layout> layout_of(const std::filesystem::path& path) {
  std::array<char, 8> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  const std::string_view opening(start.data(), start.size());
  using namespace std::string_view_literals;
  if (opening.starts_with("\0\1\0\0"sv) || opening == "\x08\0\0\0HEAD"sv) {
    return Layout{.labelled = start[0] != 0, .order = std::endian::little};
  }
  if (opening.starts_with("\0\0\1\0"sv) || opening == "\0\0\0\x08HEAD"sv) {
    return Layout{.labelled = start[3] != 0, .order = std::endian::big};
  }
  return std::nullopt;
}

struct Header {
  PerType<std::uint64_t> counts{};
  PerType<double> mass_table{};

  [[nodiscard]] std::uint64_t count() const { return std::reduce(counts.begin(), counts.end()); }
  [[nodiscard]] std::uint64_t gas() const { return counts[index_of(ParticleType::gas)]; }

  /// The mass block covers just the types that have no mass in the table.
  [[nodiscard]] std::uint64_t listed_masses() const {
    std::uint64_t listed = 0;
    for (std::size_t type = 0; type < particle_types; ++type) {
      listed += mass_table[type] == 0 ? counts[type] : 0;
    }
    return listed;
  }
};

/// Everything past byte 160 was padding in GADGET-1 and may hold junk, so the totals' high words are not
/// read.
Header read_header(RecordFile& file, std::uint64_t start, FilePart& part) {
  Header header;
  file.read<std::uint32_t>(start, std::span<std::uint64_t>(header.counts));
  file.read<double>(start + 24, std::span<double>(header.mass_table));
  const auto time = file.value_at<double>(start + 72);
  file.read<std::uint32_t>(start + 96, std::span<std::uint64_t>(part.set_counts));
  part.files_in_set = file.value_at<std::uint32_t>(start + 124);
  const auto side = file.value_at<double>(start + 128);
  part.content.box_size = {side, side, side};
  part.content.cosmology = {.redshift = file.value_at<double>(start + 80),
                            .omega_matter = file.value_at<double>(start + 136),
                            .omega_lambda = file.value_at<double>(start + 144),
                            .h = usable_h(file.value_at<double>(start + 152))};
  const auto entropy_flag = file.value_at<std::int32_t>(start + 192);

  part.content.particles.time = time;
  guess_whether_comoving(part.content);
  part.content.holds_entropy = entropy_flag == 1 && header.gas() > 0;
  return header;
}

using Blocks = std::map<std::string, Record>;

Blocks blocks_by_label(RecordFile& file, std::span<const Record> records) {
  Blocks blocks;
  for (std::size_t i = 0; i < records.size(); ++i) {
    if (records[i].bytes != label_bytes) {
      throw std::runtime_error(fmt::format("damaged: the block at byte {} has no label", records[i].offset));
    }
    if (i + 1 == records.size()) {
      throw std::runtime_error("truncated: the last label has no block");
    }
    std::string label(4, ' ');
    file.read_bytes(records[i].offset, label);
    const bool block_is_empty = records[i + 1].offset != records[i].offset + label_bytes + 8;
    if (!block_is_empty) {
      blocks.emplace(label.substr(0, label.find(' ')), records[++i]);
    }
  }
  return blocks;
}

Blocks blocks_by_order(const Header& header, std::span<const Record> records) {
  std::vector<std::string> labels{"HEAD", "POS", "VEL", "ID", "MASS"};
  if (header.listed_masses() == 0) {
    labels.pop_back();
  }
  if (header.gas() > 0) {
    labels.insert(labels.end(), {"U", "RHO", "HSML"});
  }
  Blocks blocks;
  for (std::size_t i = 0; i < records.size(); ++i) {
    blocks.emplace(i < labels.size() ? labels[i] : fmt::format("number {}", i + 1), records[i]);
  }
  return blocks;
}

/// Densities and smoothing lengths are found anew, so leaving them out loses nothing.
void note_unread_blocks(Blocks blocks, ParticleFile& content) {
  for (const char* label : {"HEAD", "POS", "VEL", "ID", "MASS", "U", "RHO", "HSML"}) {
    blocks.erase(label);
  }
  std::vector<std::string> labels;
  for (const auto& [label, record] : blocks) {
    labels.push_back(excerpt(label));
  }
  if (!labels.empty()) {
    content.notes.push_back(fmt::format("unknown blocks are skipped: {}", fmt::join(labels, ", ")));
  }
}

/// A block whose size fits the header. The size tells single precision from double.
struct Column {
  std::uint64_t offset = 0;
  std::uint64_t width = 0;
};

Column find_column(const Blocks& blocks, const std::string& label, std::uint64_t numbers) {
  if (numbers == 0) {
    return {};
  }
  const auto found = blocks.find(label);
  if (found == blocks.end()) {
    throw std::runtime_error(fmt::format("truncated: the {} block is missing", label));
  }
  const Record& record = found->second;
  if (record.bytes != 4 * numbers && record.bytes != 8 * numbers) {
    throw std::runtime_error(
        fmt::format("the header calls for {} numbers in the {} block, but it has {} bytes", numbers, label,
                    record.bytes));
  }
  return {.offset = record.offset, .width = record.bytes / numbers};
}

/// From its `first` number on.
template <class Narrow, class T>
void read_column(RecordFile& file, const Column& column, std::uint64_t first, std::span<T> values) {
  if (column.width == sizeof(Narrow)) {
    file.read<Narrow>(column.offset + first * column.width, values);
  } else {
    file.read<T>(column.offset + first * column.width, values);
  }
}

void read_masses(RecordFile& file, const Header& header, const Column& column, const SliceByType& slice,
                 std::vector<double>& masses) {
  for (std::size_t type = 0, listed = 0; type < particle_types; ++type) {
    if (header.mass_table[type] == 0) {
      read_column<float>(file, column, listed + slice.of(type).first, slice.part_of(masses, type));
      listed += header.counts[type];
    } else {
      std::ranges::fill(slice.part_of(masses, type), header.mass_table[type]);
    }
  }
}

Lacking lacking_all_but_positions(const Header& header) {
  TypeSet present;
  for (std::size_t type = 0; type < particle_types; ++type) {
    present[type] = header.counts[type] > 0;
  }
  return {.id = present, .mass = present, .velocity = present, .internal_energy = header.gas() > 0};
}

void read_particles(RecordFile& file, const Header& header, const Blocks& blocks, const SliceByType& slice,
                    ParticleFile& content) {
  // A block is found and measured before any memory is taken on the header's word.
  const std::uint64_t count = header.count();
  const Column positions = find_column(blocks, "POS", 3 * count);
  const double time = content.particles.time;
  Particles& particles = content.particles = slice.allocate();
  const std::uint64_t first = slice.of_all().first;
  particles.time = time;
  read_column<float>(file, positions, 3 * first, components(particles.position));

  // A glass is a pattern of positions and no more. Any other file that stops here was cut short.
  if (blocks.size() == 2 && header.listed_masses() == count) {
    content.lacking = lacking_all_but_positions(header);
    return;
  }
  read_column<float>(file, find_column(blocks, "VEL", 3 * count), 3 * first, components(particles.velocity));
  read_column<std::uint32_t>(file, find_column(blocks, "ID", count), first, std::span(particles.id));
  read_masses(file, header, find_column(blocks, "MASS", header.listed_masses()), slice, particles.mass);
  read_column<float>(file, find_column(blocks, "U", header.gas()), slice.of(0).first,
                     slice.part_of(particles.internal_energy, 0));
}

}  // namespace

bool is_gadget_binary(const std::filesystem::path& path) {
  // A short file must not pass on the strength of the zeros that stand in for its missing bytes.
  return std::filesystem::file_size(path) >= sizeof(std::uint32_t) && layout_of(path).has_value();
}

std::uint64_t files_in_gadget_binary_set(const std::filesystem::path& path) {
  const Layout layout = layout_of(path).value_or(Layout{});
  return RecordFile(path, layout.order).value_at<std::uint32_t>((layout.labelled ? 20 : 4) + 124);
}

FilePart read_gadget_binary(const std::filesystem::path& path, const ReadOptions& options) {
  const Layout layout = layout_of(path).value_or(Layout{});
  RecordFile file(path, layout.order);
  const std::vector<Record> records = file.records();
  const std::size_t header_index = layout.labelled ? 1 : 0;
  if (records.size() <= header_index || records[header_index].bytes != header_bytes) {
    throw std::runtime_error(
        "it has no header of 256 bytes: it is truncated or damaged, or from a GADGET-4 built without "
        "GADGET2_HEADER");
  }

  FilePart part;
  part.content.format = fmt::format("GADGET binary format {}, {}-endian", layout.labelled ? 2 : 1,
                                    layout.order == std::endian::little ? "little" : "big");
  const Header header = read_header(file, records[header_index].offset, part);
  const Blocks blocks = layout.labelled ? blocks_by_label(file, records) : blocks_by_order(header, records);
  read_particles(file, header, blocks, SliceByType(header.counts, options.ranks), part.content);
  note_unread_blocks(blocks, part.content);
  return part;
}

}  // namespace starling::sim::detail
