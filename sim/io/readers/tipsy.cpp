#include "sim/io/readers/tipsy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "sim/io/readers/file_part.hpp"
#include "sim/io/readers/records.hpp"

namespace starling::sim::detail {
namespace {

/// The number of dimensions, which is 3, tells the byte order.
std::optional<std::endian> tipsy_order_of(const std::filesystem::path& path) {
  if (std::filesystem::file_size(path) < tipsy::header_bytes) return std::nullopt;
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    if (RecordFile(path, order).value_at<std::uint32_t>(12) == 3) return order;
  }
  return std::nullopt;
}

PerType<std::uint64_t> read_family_counts(RecordFile& file) {
  PerType<std::uint64_t> counts{};
  for (std::size_t i = 0; i < tipsy::families.size(); ++i) {
    counts[index_of(tipsy::families[i].type)] = file.value_at<std::uint32_t>(16 + 4 * i);
  }
  const std::uint64_t sum = std::reduce(counts.begin(), counts.end());
  if (const auto total = file.value_at<std::uint32_t>(8); total != sum) {
    throw std::runtime_error(fmt::format(
        "its Tipsy header counts {} particles, but {} of gas, dark matter and stars", total, sum));
  }
  return counts;
}

/// Gasoline and ChaNGa can write the positions, or those and the velocities, in double precision.
struct RowLayout {
  std::uint64_t start;
  std::size_t doubles;  ///< Of the numbers after the mass.

  [[nodiscard]] std::size_t bytes(const tipsy::Family& family) const {
    return sizeof(float) * (family.floats + doubles);
  }
};

/// Only the file's length tells.
RowLayout layout_of_rows(const PerType<std::uint64_t>& counts, std::uint64_t file_bytes) {
  const auto length = [&](const RowLayout& layout) {
    std::uint64_t bytes = layout.start;
    for (const tipsy::Family& family : tipsy::families)
      bytes += layout.bytes(family) * counts[index_of(family.type)];
    return bytes;
  };
  for (const std::size_t doubles : {0, 3, 6}) {
    for (const std::uint64_t start : {tipsy::header_bytes, tipsy::padded_header_bytes}) {
      if (length({start, doubles}) == file_bytes) return {start, doubles};
    }
  }
  const std::uint64_t usual = length({tipsy::padded_header_bytes, 0});
  throw std::runtime_error(fmt::format("{}: its Tipsy header calls for {} bytes, but it has {}",
                                       file_bytes < usual ? "truncated" : "too long", usual, file_bytes));
}

template <class T>
double take_number(const char*& next, std::endian order) {
  std::array<char, sizeof(T)> bytes{};
  std::copy_n(std::exchange(next, next + sizeof(T)), sizeof(T), bytes.begin());
  if (order != std::endian::native) std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

/// From `layout.start`, into the slots from `first` on. Returns each particle's softening.
std::vector<float> read_family(RecordFile& file, const RowLayout& layout, const tipsy::Family& family,
                               std::size_t first, std::size_t count, Particles& particles) {
  constexpr std::size_t batch = 4096;
  std::vector<float> softenings(count);
  std::vector<char> rows;
  for (std::size_t i = 0; i < count; ++i) {
    if (i % batch == 0) {
      rows.resize(std::min(batch, count - i) * layout.bytes(family));
      file.read_bytes(layout.start + i * layout.bytes(family), rows);
    }
    const char* next = &rows[i % batch * layout.bytes(family)];
    std::array<double, tipsy::families[0].floats> row{};
    for (std::size_t place = 0; place <= family.softening; ++place) {
      row[place] = place > 0 && place <= layout.doubles ? take_number<double>(next, file.order())
                                                        : take_number<float>(next, file.order());
    }
    particles.mass[first + i] = row[0];
    particles.position[first + i] = {row[1], row[2], row[3]};
    particles.velocity[first + i] = {row[4], row[5], row[6]};
    if (family.type == ParticleType::gas) particles.internal_energy[first + i] = row[tipsy::gas_temperature];
    softenings[i] = static_cast<float>(row[family.softening]);
  }
  return softenings;
}

/// Floats above zero order like their bits, so two histograms find it.
float median_of(const std::vector<float>& values, const Communicator& ranks) {
  std::uint64_t below = ranks.sum(values.size()) / 2;
  std::uint64_t found = 0;
  for (const unsigned shift : {16U, 0U}) {
    std::vector<std::uint64_t> counts(1U << 16U);
    for (const float value : values) {
      const std::uint64_t bits = bits_of(value) >> shift;
      if (bits >> 16U == found) ++counts[bits & 0xffffU];
    }
    counts = ranks.sums(std::move(counts));
    for (found <<= 16U; counts[found & 0xffffU] <= below; ++found) below -= counts[found & 0xffffU];
  }
  return float_of(static_cast<std::uint32_t>(found));
}

/// Starling has one softening for each type. Writers that have none leave zero or junk.
void take_softening(const std::vector<float>& softenings, ParticleType type, ParticleFile& content) {
  const Communicator& ranks = content.particles.ranks;
  if (ranks.any(!std::ranges::all_of(softenings,
                                     [](float length) { return std::isnormal(length) && length > 0; })) ||
      !ranks.any(!softenings.empty()))
    return;
  const float least = ranks.least(softenings.empty() ? infinity : std::ranges::min(softenings));
  const float most = ranks.largest(softenings.empty() ? 0 : std::ranges::max(softenings));
  const float middle = least < most ? median_of(softenings, ranks) : least;
  const std::string_view name = type_names[index_of(type)];
  content.keys[fmt::format("gravity.softening.{}", name)] = {tipsy::softening_in_starlings * middle};
  if (least < most) {
    content.notes.push_back(
        fmt::format("the {} particles' softenings range from {:g} to {:g}; they share the median, {:g}", name,
                    least, most, middle));
  }
}

}  // namespace

bool is_tipsy(const std::filesystem::path& path) { return tipsy_order_of(path).has_value(); }

FilePart read_tipsy(const std::filesystem::path& path, const ReadOptions& options) {
  const std::endian order = tipsy_order_of(path).value_or(std::endian::big);
  RecordFile file(path, order);
  const PerType<std::uint64_t> counts = read_family_counts(file);
  RowLayout layout = layout_of_rows(counts, std::filesystem::file_size(path));

  FilePart part;
  ParticleFile& content = part.content;
  content.format =
      order == std::endian::big ? "Tipsy, standard (big-endian)" : "Tipsy, native (little-endian)";
  if (layout.doubles > 0) content.format += ", double precision";
  const SliceByType slice(counts, options.ranks);
  content.particles = slice.allocate();
  content.particles.time = file.value_at<double>(0);
  std::iota(content.particles.id.begin(), content.particles.id.end(),
            slice.of_all().first);  // Tipsy's tools count from zero.
  content.holds_temperature = counts[index_of(ParticleType::gas)] > 0;
  content.customary_constant = 1;

  PerType<std::vector<float>> softenings;
  std::size_t first = 0;
  for (const tipsy::Family& family : tipsy::families) {
    const std::size_t type = index_of(family.type);
    const Stretch own = slice.of(type);
    softenings[type] = read_family(file, {layout.start + own.first * layout.bytes(family), layout.doubles},
                                   family, first, own.size(), content.particles);
    first += own.size();
    layout.start += counts[type] * layout.bytes(family);
  }
  part.finish = [softenings = std::move(softenings)](ParticleFile& whole) {
    for (const tipsy::Family& family : tipsy::families)
      take_softening(softenings[index_of(family.type)], family.type, whole);
  };
  return part;
}

}  // namespace starling::sim::detail
