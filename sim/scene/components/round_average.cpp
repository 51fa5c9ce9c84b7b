#include "sim/scene/components/round_average.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/particles/types.hpp"

namespace starling::sim::detail {
namespace {

struct Weighed {
  double mass = 0;
  PhasePoint moment = {};

  void add(double more, const PhasePoint& point) { *this = {mass + more, moment + more * point}; }
  [[nodiscard]] PhasePoint mean() const { return mass > 0 ? 1 / mass * moment : PhasePoint{}; }
};

/// By a shrinking sphere (Power et al. 2003, MNRAS 338, 14) on a sample, since a few distant particles can
/// pull the centre of mass out of the core.
PhasePoint densest_part(const Particles& particles, PhasePoint centre) {
  constexpr std::uint64_t most = 100'000;
  const std::uint64_t total = total_count(particles);
  std::vector<std::uint64_t> places(std::min(total, most));
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = i * total / places.size();
  const std::vector mass = fetch<double>(particles.ranks, particles.mass, places);
  const std::vector position = fetch<Vector3d>(particles.ranks, particles.position, places);
  const std::vector velocity = fetch<Vector3d>(particles.ranks, particles.velocity, places);

  std::vector<std::size_t> kept(places.size());
  std::iota(kept.begin(), kept.end(), 0);
  while (kept.size() > std::max<std::size_t>(places.size() / 20, 200)) {
    const auto end = kept.end() - (std::ssize(kept) / 5);
    std::ranges::nth_element(kept, end, {},
                             [&](std::size_t i) { return length(position[i] - centre.position); });
    kept.erase(end, kept.end());
    Weighed sum;
    for (const std::size_t i : kept) sum.add(mass[i], {position[i], velocity[i]});
    if (sum.mass > 0) centre = sum.mean();
  }
  return centre;
}

}  // namespace

RoundAverage average_over_spheres(const Particles& particles) {
  RoundAverage average;
  average.centre_of_mass =
      particles.ranks
          .in_turn(Weighed{},
                   [&](Weighed& sum) {
                     for (std::size_t i = 0; i < particles.size(); ++i)
                       sum.add(particles.mass[i], {particles.position[i], particles.velocity[i]});
                   })
          .mean();
  average.centre = densest_part(particles, average.centre_of_mass);

  const auto radius_of = [&](std::size_t i) {
    return length(particles.position[i] - average.centre.position);
  };
  double edge = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) edge = std::max(edge, radius_of(i));
  edge = particles.ranks.largest(edge);
  // Shell k lies within radius k. The first stands for the very centre.
  constexpr std::size_t shells = 600;
  const std::vector<double> radii =
      edge > 0 ? geometrically_spaced(1e-9 * edge, edge, shells) : std::vector<double>(shells);
  const std::vector<double> masses =
      particles.ranks.in_turn(std::vector<double>(particle_types * shells), [&](std::vector<double>& sums) {
        for (std::size_t i = 0; i < particles.size(); ++i) {
          const auto shell = std::lower_bound(radii.begin(), radii.end() - 1, radius_of(i)) - radii.begin();
          sums[(index_of(particles.type[i]) * shells) + static_cast<std::size_t>(shell)] += particles.mass[i];
        }
      });

  for (std::size_t type = 0; type < particle_types; ++type) {
    std::vector<double> within(shells);
    const std::span own = std::span(masses).subspan(type * shells, shells);
    std::partial_sum(own.begin(), own.end(), within.begin());
    const double mass = within.back();
    if (mass == 0) continue;
    for (double& share : within) share /= mass;
    average.parts.push_back(
        {.type = static_cast<ParticleType>(type), .mass = mass, .share_within = {radii, within}});
  }
  return average;
}

}  // namespace starling::sim::detail
