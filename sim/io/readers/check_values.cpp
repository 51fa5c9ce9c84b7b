#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string_view>

#include "sim/io/readers/file_part.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/slices.hpp"

namespace starling::sim::detail {
namespace {

bool is_finite(const Vector3d& a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }

/// What is wrong with particle i, or nothing.
std::string_view fault_of(const Particles& particles, std::size_t i) {
  if (!is_finite(particles.position[i])) {
    return "a non-finite position";
  }
  if (!is_finite(particles.velocity[i])) {
    return "a non-finite velocity";
  }
  if (!std::isfinite(particles.mass[i])) {
    return "a non-finite mass";
  }
  if (particles.mass[i] < 0) {
    return "a negative mass";
  }
  if (particles.type[i] != ParticleType::gas) {
    return {};
  }
  if (!std::isfinite(particles.internal_energy[i])) {
    return "a non-finite internal energy";
  }
  return particles.internal_energy[i] < 0 ? "a negative internal energy" : "";
}

}  // namespace

void check_values(const ParticleFile& file) {
  const Particles& particles = file.particles;
  if (!std::isfinite(particles.time)) {
    throw std::runtime_error("the header has a non-finite time");
  }
  const std::uint64_t before = slices_of(particles).own().first;
  std::size_t first = particles.size();
#pragma omp parallel for reduction(min : first) if (particles.size() > 100'000)
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (!fault_of(particles, i).empty()) first = std::min(first, i);
  }
  particles.ranks.agree_on([&] {
    if (first < particles.size()) {
      throw std::runtime_error(fmt::format("particle {} ({}, ID {}) has {}", before + first,
                                           type_names[index_of(particles.type[first])], particles.id[first],
                                           fault_of(particles, first)));
    }
    check_extra_fields(particles);
  });
}

}  // namespace starling::sim::detail
