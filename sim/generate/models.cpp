#include "sim/generate/models.hpp"

#include <array>
#include <cmath>

#include "sim/particles/units.hpp"

namespace starling::sim {

PerType<double> Model::softening(const ModelRequest& request) const {
  const Vector3d sides = uniform_sides(request.box);
  const double volume = generate == generate_uniform ? sides.x * sides.y * sides.z / 8 : 1;
  PerType<double> lengths = reference_softening;
  for (double& softening : lengths) {
    softening *= std::cbrt(1e5 * volume / static_cast<double>(request.count));
  }
  return lengths;
}

std::span<const Model> models() {
  static const std::array table{
      Model{.name = "plummer",
            .generate = generate_plummer,
            .gravitational_constant = 1,
            .reference_softening = {0, 0.02}},
      Model{.name = "hernquist",
            .generate = generate_hernquist,
            .gravitational_constant = 1,
            .reference_softening = {0, 0.01}},
      Model{.name = "uniform",
            .generate = generate_uniform,
            .gravitational_constant = 1,
            .reference_softening = {0, 0.01}},
      Model{.name = "evrard",
            .generate = generate_evrard,
            .gravitational_constant = 1,
            .reference_softening = {0.002}},
      Model{.name = "galaxy-collision",
            .generate = generate_galaxy_collision,
            .gravitational_constant = Units{}.gravitational_constant(),
            .reference_softening = {0, 0.6, 0.25, 0.25}},
  };
  return table;
}

}  // namespace starling::sim
