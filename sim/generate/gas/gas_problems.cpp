#include "sim/generate/gas/gas_problems.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/math/rotation.hpp"
#include "sim/math/sphere.hpp"
#include "sim/particles/allocate.hpp"
#include "sim/particles/slices.hpp"

namespace starling::sim {
namespace {

using std::numbers::pi;

struct GasPoint {
  Vector3d position{};
  Vector3d velocity{};
  double density = 1;  ///< Sets the mass, relative to the others'.
  double pressure = 1;
};

using Points = std::vector<Vector3d>;

double count_of(const Points& slice, const ModelRequest& request) {
  return static_cast<double>(request.ranks.sum(slice.size()));
}

/// Makes a gas particle from `GasPoint state(point)` for each point. Its mass is its density times `volume`.
template <class State>
Particles gas_at(const Points& points, double volume, const ModelRequest& request, const State& state) {
  Particles particles = allocate_particles(points.size(), WithGas::yes);
  populate(particles, {.count = points.size(), .type = ParticleType::gas}, request.seed,
           [&](Random&, std::size_t i) {
             const GasPoint gas = state(points[i]);
             particles.mass[i] = gas.density * volume;
             particles.internal_energy[i] = gas.pressure / ((request.gas.gamma - 1) * gas.density);
             return PhasePoint{gas.position, gas.velocity};
           });
  particles.ranks = request.ranks;
  detail::number_from(1, particles);
  return particles;
}

Points points_in(const Vector3d& box, double across, const ModelRequest& request) {
  const Vector3d sides{std::round(across * box.x), std::round(across * box.y), std::round(across * box.z)};
  Points points = fill_box(sides, request.grid.layout, request.gas, request.seed, request.ranks);
  for (Vector3d& point : points) {
    point = (1 / across) * point;
  }
  return points;
}

template <class State>
Particles gas_in(const Vector3d& box, double across, const ModelRequest& request, const State& state) {
  const Points points = points_in(box, across, request);
  return gas_at(points, box.x * box.y * box.z / count_of(points, request), request, state);
}

double layers_of_cells(const ModelRequest& request) {
  return std::max(1.0, std::round(static_cast<double>(request.grid.layers) / cell_side(request.grid.layout)));
}

/// Cells per unit length in a box that is one unit long on some axes, and `layers` thick on the others.
double across_box(const ModelRequest& request, int long_axes) {
  const double side = cell_side(request.grid.layout);
  const double per_layer =
      static_cast<double>(request.count) / std::pow(side * layers_of_cells(request), 3 - long_axes);
  const double across = request.grid.across > 0 ? static_cast<double>(request.grid.across)
                                                : std::pow(per_layer, 1.0 / long_axes);
  return std::round(std::max(4.0, across) / side);
}

/// Cells per unit length on the tube's dense side. It is even, so that the other side can have half as many.
double across_sod(const ModelRequest& request) {
  return 2 * std::round(across_box(request, 1) / (request.grid.across > 0 ? 2 : 2.25));
}

/// About `count` points in the ball of radius 1.
Points points_in_ball(const ModelRequest& request) {
  const double across =
      std::max(1.0, std::round(std::cbrt(static_cast<double>(request.count) * 3 / (4 * pi)) /
                               cell_side(request.grid.layout)));
  Points points = points_in({2, 2, 2}, across, request);
  for (Vector3d& point : points) {
    point -= {1, 1, 1};
  }
  std::erase_if(points, [](const Vector3d& point) { return dot(point, point) > 1; });
  return points;
}

GasPoint sheared_gas(const Vector3d& at) {
  const double depth = 0.25 - std::abs(at.y - 0.5);  // into the dense band
  const double side = std::copysign(1 - std::exp(-std::abs(depth) / 0.025), depth);
  return {.position = at,
          .velocity = {-0.5 * side, 0.01 * std::sin(4 * pi * at.x), 0},
          .density = 1.5 + (0.5 * side),
          .pressure = 2.5};
}

}  // namespace

Vector3d unit_cube(const ModelRequest& /*request*/) { return {1, 1, 1}; }

Vector3d unit_slab(const ModelRequest& request) {
  return {1, 1, layers_of_cells(request) / across_box(request, 2)};
}

Vector3d unit_tube(const ModelRequest& request) {
  const double width = layers_of_cells(request) / across_box(request, 1);
  return {1, width, width};
}

Vector3d sod_tube(const ModelRequest& request) {
  const double width = 2 * std::ceil(layers_of_cells(request) / 2) / across_sod(request);
  return {2, width, width};
}

Particles generate_still_gas(const ModelRequest& request) {
  return gas_in(unit_cube(request), across_box(request, 3), request, [&](const Vector3d& at) {
    return GasPoint{.position = at, .pressure = 1 / request.gas.gamma};
  });
}

Particles generate_sound_wave(const ModelRequest& request) {
  const double gamma = request.gas.gamma;
  // The density wave comes from displacing the particles, so their masses stay equal.
  return gas_in(unit_tube(request), across_box(request, 1), request, [&](const Vector3d& at) {
    const double excess = request.amplitude * std::sin(2 * pi * at.x);
    return GasPoint{.position = at + Vector3d{request.amplitude * std::cos(2 * pi * at.x) / (2 * pi), 0, 0},
                    .velocity = {excess, 0, 0},
                    .pressure = (1 + ((gamma - 1) * excess)) / gamma};
  });
}

Particles generate_sod(const ModelRequest& request) {
  const Vector3d half = product(sod_tube(request), Vector3d{0.5, 1, 1});
  Points points = points_in(half, across_sod(request), request);
  const double mass = half.y * half.z / count_of(points, request);
  const std::size_t dense = points.size();
  for (const Vector3d& point : points_in(half, across_sod(request) / 2, request)) {
    points.push_back(point + Vector3d{1, 0, 0});
  }
  Particles particles = gas_at(points, mass, request, [](const Vector3d& at) {
    return GasPoint{.position = at, .pressure = at.x < 1 ? 1 : 0.1 / 0.125};
  });
  detail::join_lists(particles, {dense, points.size() - dense});
  detail::number_from(1, particles);
  return particles;
}

Particles generate_sedov(const ModelRequest& request) {
  const double across = across_box(request, 3);
  Particles particles = gas_in(unit_cube(request), across, request,
                               [](const Vector3d& at) { return GasPoint{.position = at, .pressure = 1e-6}; });
  const auto weight = [&](std::size_t i) {
    const Vector3d offset =
        across * cell_side(request.grid.layout) / 3 * (particles.position[i] - Vector3d{0.5, 0.5, 0.5});
    const double rest = std::max(1 - dot(offset, offset), 0.0);
    return rest * rest * rest;
  };
  const double total = request.ranks.in_turn(0.0, [&](double& sum) {
    for (std::size_t i = 0; i < particles.size(); ++i) sum += particles.mass[i] * weight(i);
  });
  for (std::size_t i = 0; i < particles.size(); ++i) {
    particles.internal_energy[i] += weight(i) / total;
  }
  return particles;
}

Particles generate_noh(const ModelRequest& request) {
  const Points points = points_in_ball(request);
  return gas_at(points, detail::unit_sphere_volume / count_of(points, request), request,
                [](const Vector3d& at) {
                  return GasPoint{.position = at, .velocity = -1 / length(at) * at, .pressure = 1e-6};
                });
}

double gresho_speed(double radius) { return std::max(0.0, std::min(5 * radius, 2 - (5 * radius))); }

double gresho_pressure(double radius) {
  const double r = std::min(radius, 0.4);
  return (12.5 * r * r) + (r < 0.2 ? 5 : 9 - (20 * r) + (4 * std::log(5 * r)));
}

Particles generate_gresho(const ModelRequest& request) {
  return gas_in(unit_slab(request), across_box(request, 2), request, [](const Vector3d& at) {
    const double radius = std::hypot(at.x - 0.5, at.y - 0.5);
    const double turning = radius > 0 ? gresho_speed(radius) / radius : 0;
    return GasPoint{.position = at,
                    .velocity = turning * Vector3d{0.5 - at.y, at.x - 0.5, 0},
                    .pressure = gresho_pressure(radius)};
  });
}

Particles generate_kelvin_helmholtz(const ModelRequest& request) {
  return gas_in(unit_slab(request), across_box(request, 2), request, sheared_gas);
}

Particles generate_even_kelvin_helmholtz(const ModelRequest& request) {
  const Curve height_of_share = Curve::of(evenly_spaced(0, 1, 4001), [](double y) {
                                  return sheared_gas({0, y, 0}).density;
                                }).quantiles();
  Particles particles = gas_in(unit_slab(request), across_box(request, 2), request, [&](const Vector3d& at) {
    return sheared_gas({at.x, height_of_share(at.y), at.z});
  });
  const double mean_density = 1.5;
  std::ranges::fill(particles.mass, mean_density * unit_slab(request).z /
                                        static_cast<double>(detail::total_count(particles)));
  return particles;
}

Particles generate_square(const ModelRequest& request) {
  return gas_in(unit_slab(request), across_box(request, 2), request, [](const Vector3d& at) {
    const bool is_inside = std::max(std::abs(at.x - 0.5), std::abs(at.y - 0.5)) < 0.25;
    return GasPoint{.position = at, .density = is_inside ? 4.0 : 1.0, .pressure = 2.5};
  });
}

Particles generate_cloud(const ModelRequest& request) {
  const double turning =
      std::sqrt(0.632 * request.gravitational_constant);  // 1.6e-12 a second, for the Sun's mass in 3.2e16 cm
  const Points points = points_in_ball(request);
  return gas_at(points, 1 / count_of(points, request), request, [&](const Vector3d& at) {
    // The density goes as 1 + cos(2 phi) / 2, so the mass up to an angle goes as phi + sin(2 phi) / 4. A
    // fixed-point iteration inverts that.
    const double even = std::atan2(at.y, at.x);
    double angle = even;
    for (int round = 0; round < 40; ++round) {
      angle = even - (std::sin(2 * angle) / 4);
    }
    const Vector3d position = turned_about_z(at, angle - even);
    // A thermal energy of a quarter of the binding energy.
    return GasPoint{.position = position,
                    .velocity = turning * Vector3d{-position.y, position.x, 0},
                    .pressure = 0.1 * request.gravitational_constant};
  });
}

}  // namespace starling::sim
