#include "sim/particles/allocate.hpp"

#include <fmt/format.h>

#include <array>
#include <future>
#include <stdexcept>

#include "sim/host/host_memory.hpp"
#include "sim/host/huge_pages.hpp"

namespace starling::sim {
namespace {

// The least that any run takes: the input, and the copies from which a snapshot is written.
constexpr double bytes_per_particle = 180;

}  // namespace

void require_room_for(std::uint64_t count) {
  if (count > most_particles) {
    throw std::runtime_error(
        fmt::format("{} particles are more than the limit of {}", count, most_particles));
  }
  const double needed = static_cast<double>(count) * bytes_per_particle;
  const double memory = host_memory_limit();
  if (needed > memory) {
    throw std::runtime_error(fmt::format(
        "{} particles need about {:.3g} GB of memory; this machine has {:.3g} GB, enough for {:.2g}", count,
        needed / 1e9, memory / 1e9, memory / bytes_per_particle));
  }
}

Particles allocate_particles(std::uint64_t count, WithGas gas) {
  require_room_for(count);
  Particles particles;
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
