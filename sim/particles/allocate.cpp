#include "sim/particles/allocate.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <future>
#include <stdexcept>

namespace starling::sim {
namespace {

// The input, one snapshot and the solver's own arrays.
constexpr double bytes_per_particle = 256;

double physical_memory() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace

void require_room_for(std::uint64_t count) {
  if (count > most_particles) {
    throw std::runtime_error(
        fmt::format("{} particles are more than the limit of {}", count, most_particles));
  }
  // Linux grants any allocation and kills the process later, so a failed one cannot be relied on.
  const double needed = static_cast<double>(count) * bytes_per_particle;
  const double memory = physical_memory();
  if (needed > memory) {
    throw std::runtime_error(fmt::format(
        "{} particles need about {:.0f} GB of memory; this machine has {:.0f} GB, enough for {:.2g}", count,
        needed / 1e9, memory / 1e9, memory / bytes_per_particle));
  }
}

Particles allocate_particles(std::uint64_t count, WithGas gas) {
  require_room_for(count);
  Particles particles;
  // Touching fresh pages takes longer than generating what goes in them, so the large fields go side by side.
  auto positions = std::async(std::launch::async, [&] { particles.position.resize(count); });
  auto velocities = std::async(std::launch::async, [&] { particles.velocity.resize(count); });
  particles.type.resize(count);
  particles.id.resize(count);
  particles.mass.resize(count);
  particles.internal_energy.resize(gas == WithGas::yes ? count : 0);
  positions.get();
  velocities.get();
  return particles;
}

}  // namespace starling::sim
