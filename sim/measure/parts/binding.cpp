#include "sim/measure/parts/binding.hpp"

#include <array>

#include "sim/gravity/external/potential.hpp"

namespace starling::sim::detail {

std::vector<double> depths_of_shells(std::span<const double> shares, double gm, double softening) {
  static const std::vector<double> middles = [] {
    std::vector<double> radii(Shells::count);
    for (Index shell = 0; shell < Shells::count; ++shell)
      radii[shell] = (Shells::inner_radius(shell) + Shells::inner_radius(shell + 1)) / 2;
    return radii;
  }();
  std::vector<double> depths(Shells::count);
  double outside = 0;
  for (Index shell = Shells::count; shell-- > 0;) {
    depths[shell] = gm * outside;
    outside += shares[shell] / std::max(middles[shell], softening);
  }
  double inside = 0;
  for (Index shell = 0; shell < Shells::count; ++shell) {
    inside += shares[shell];
    depths[shell] += gm * inside / std::max(middles[shell], softening);
  }
  return depths;
}

std::vector<double> external_depths(const ExternalPotential& external, const InternalUnits& units,
                                    const Vector3d& centre, double radius) {
  static constexpr std::array<Vector3d, 6> sides{
      {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
  const auto field_at = [&](double distance, const Vector3d& side) {
    return external.at(units.length * (centre + distance * side));
  };
  Vector3d away{};
  double together = 0;
  for (const Vector3d& side : sides) {
    const Vector3d pull = field_at(radius, side).acceleration;
    away += pull;
    together -= dot(pull, side);
  }
  if (!(together > length(away))) return {};

  // Not all potentials vanish far away, so depths count from the last shell.
  std::vector<double> potentials;
  for (Index shell = 0; shell <= Shells::count; shell += Shells::per_octave) {
    double& mean = potentials.emplace_back();
    for (const Vector3d& side : sides)
      mean += field_at(Shells::inner_radius(std::max(shell, 1U)), side).potential / sides.size() /
              units.specific_energy();
  }
  std::vector<double> depths(Shells::count);
  for (Index shell = 0; shell < Shells::count; ++shell) {
    const Index octave = shell / Shells::per_octave;
    depths[shell] = potentials.back() - std::lerp(potentials[octave], potentials[octave + 1],
                                                  (shell % Shells::per_octave + 0.5) / Shells::per_octave);
  }
  return depths;
}

}  // namespace starling::sim::detail
