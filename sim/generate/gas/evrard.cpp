// Evrard's sphere as a ball of cubic lattice, stretched along its radius. A random sample would start with
// density noise of tens of percent.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "sim/generate/models.hpp"
#include "sim/generate/tools/populate.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim {
namespace {

constexpr double internal_energy = 0.05;

/// Visits the points with odd coordinates and x > 0 in a cube that reaches out to `reach`, which is odd.
template <class Visit>
void for_half_lattice(int reach, const Visit& visit) {
  for (int x = 1; x <= reach; x += 2) {
    for (int y = -reach; y <= reach; y += 2) {
      for (int z = -reach; z <= reach; z += 2) {
        const Vector<int> point{x, y, z};
        visit(vector_cast<double>(point), static_cast<std::size_t>(dot(point, point)));
      }
    }
  }
}

/// Fills `points` with a slice of the `count` lattice points nearest the origin, which come in opposite
/// pairs. Returns the ball's radius.
double fill_lattice_ball(std::size_t count, const detail::Stretch& slice, std::span<Vector3d> points) {
  constexpr double cell_volume = 8;
  const double radius = std::cbrt(3 * cell_volume * static_cast<double>(count) / (4 * std::numbers::pi));
  const int reach = (2 * static_cast<int>(radius / 2)) + 3;

  // A shell is all the points at one squared distance. The last one is filled only as far as the count goes.
  const auto side = static_cast<std::size_t>(reach);
  std::vector<std::size_t> in_shell((3 * side * side) + 1);
  for_half_lattice(reach, [&](const Vector3d&, std::size_t shell) { in_shell[shell] += 2; });
  std::size_t last_shell = 0;
  std::size_t left_for_last = count;
  for (; in_shell[last_shell] < left_for_last; ++last_shell) {
    left_for_last -= in_shell[last_shell];
  }

  std::size_t next = 0;
  for_half_lattice(reach, [&](const Vector3d& point, std::size_t shell) {
    for (const double sign : {1.0, -1.0}) {
      if (shell < last_shell || (shell == last_shell && left_for_last > 0)) {
        left_for_last -= shell == last_shell ? 1 : 0;
        if (slice.holds(next)) points[next - slice.first] = sign * point;
        ++next;
      }
    }
  });
  return std::max(radius, std::sqrt(static_cast<double>(last_shell)));
}

}  // namespace

Particles generate_evrard(const ModelRequest& request) {
  Particles particles = allocate_particles(request.count, WithGas::yes, request.ranks);
  const detail::Stretch slice = detail::slices_of(particles).own();
  const double radius = fill_lattice_ball(request.count, slice, particles.position);
  const Population gas{.count = request.count, .type = ParticleType::gas, .internal_energy = internal_energy};
  populate(particles, gas, request.seed, [&](Random&, std::size_t i) {
    // Moving r to r^(3/2) turns an enclosed mass of r^3 into one of r^2.
    const Vector3d point = (1 / radius) * particles.position[i - slice.first];
    return PhasePoint{.position = std::sqrt(length(point)) * point};
  });
  return particles;
}

}  // namespace starling::sim
