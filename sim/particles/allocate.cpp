#include "sim/particles/allocate.hpp"

#include <fmt/format.h>

#include <array>
#include <future>
#include <stdexcept>

#include "sim/host/huge_pages.hpp"
#include "sim/host/memory_limit.hpp"

namespace starling::sim {
namespace {

// The least that any run takes: the input, and the copies from which a snapshot is written.
constexpr double bytes_per_particle = 180;

}  // namespace

void require_room_for(std::uint64_t count, const detail::Communicator& ranks) {
  // The tree's nodes are counted in 32 bits, and a rank needs room for imports and for an uneven share.
  constexpr std::uint64_t most_of_all = std::uint64_t{1} << 34U;
  const std::uint64_t most =
      ranks.is_alone() ? most_particles : std::min(most_particles / 2 * ranks.size(), most_of_all);
  if (count > most) {
    throw std::runtime_error(fmt::format("{} particles are more than the limit of {}{}", count, most,
                                         ranks.is_alone() ? "" : fmt::format(" on {} ranks", ranks.size())));
  }
  const double bytes_each = bytes_per_particle * ranks.share_of_host();
  const double needed = static_cast<double>(count) * bytes_each;
  const double memory = host_memory_limit();
  if (needed > memory) {
    throw std::runtime_error(fmt::format(
        "{} particles need about {:.3g} GB of memory; this machine has {:.3g} GB, enough for {:.2g}", count,
        needed / 1e9, memory / 1e9, memory / bytes_each));
  }
}

Particles allocate_particles(std::uint64_t total, WithGas gas, const detail::Communicator& ranks) {
  require_room_for(total, ranks);
  const std::uint64_t count = ranks.even_slices(total).own().size();
  Particles particles{.ranks = ranks};
  // Touching fresh pages takes longer than generating what goes in them, so the large fields go side by side.
  const auto fill = [count](auto& field) {
    constexpr std::uint64_t worth_a_thread = 1U << 16U;
    return std::async(count < worth_a_thread ? std::launch::deferred : std::launch::async, [count, &field] {
      reserve_huge_pages(field, count);
      field.resize(count);
    });
  };
  std::array fields{fill(particles.position), fill(particles.velocity), fill(particles.id),
                    fill(particles.mass), fill(particles.type)};
  if (gas == WithGas::yes) fill(particles.internal_energy).get();
  for (std::future<void>& field : fields) field.get();
  return particles;
}

}  // namespace starling::sim
