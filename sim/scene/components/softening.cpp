#include "sim/scene/components/softening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <string>

#include "sim/generate/tools/random.hpp"
#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/tree/capacities.hpp"

namespace starling::sim {
namespace {

/// Medians, because one escaper would swamp a mean.
double median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// All the particles within `reach` of one of the samples, and a few more, from one pass over a hashed grid.
std::vector<std::size_t> particles_near(std::span<const std::size_t> samples, const Particles& particles,
                                        double reach) {
  constexpr unsigned bits = 20;
  const auto cell_of = [&](const Vector3d& place) {
    std::uint64_t hash = 0;
    for (const double along : {place.x, place.y, place.z}) {
      // Adding zero makes the two zeros one.
      hash ^= std::bit_cast<std::uint64_t>(std::floor(along / (2 * reach)) + 0.0);
      hash = (hash ^ hash >> 32U) * 0x9e3779b97f4a7c15U;
    }
    return hash >> (64 - bits);
  };
  std::vector<bool> is_near(std::size_t{1} << bits);
  for (const std::size_t sample : samples) {
    for (unsigned corner = 0; corner < 8; ++corner) {
      const auto side = [&](unsigned axis) { return (corner >> axis & 1U) != 0 ? reach : -reach; };
      is_near[cell_of(particles.position[sample] + Vector3d{side(0), side(1), side(2)})] = true;
    }
  }
  std::vector<std::size_t> near;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (is_near[cell_of(particles.position[i])]) near.push_back(i);
  }
  return near;
}

/// The nearest of the others within `reach` that is bound to this particle.
std::optional<std::size_t> bound_partner(const Particles& particles, std::size_t i,
                                         std::span<const std::size_t> others, double reach, double G) {
  std::optional<std::size_t> partner;
  for (const std::size_t j : others) {
    const Vector3d apart = particles.position[j] - particles.position[i];
    if (dot(apart, apart) >= reach * reach || apart == Vector3d{} || particles.type[j] == ParticleType::gas)
      continue;
    const Vector3d motion = particles.velocity[j] - particles.velocity[i];
    if (dot(motion, motion) * length(apart) >= 2 * G * (particles.mass[i] + particles.mass[j])) continue;
    partner = j;
    reach = length(apart);
  }
  return partner;
}

}  // namespace

bool are_few_bodies(const Particles& particles) {
  if (std::ranges::count(particles.type, ParticleType::gas) > 0 ||
      std::ranges::count_if(particles.mass, [](double mass) { return mass > 0; }) > detail::few_bodies)
    return false;
  // Points cannot share a place.
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles.mass[i] > 0 && std::ranges::count(particles.position, particles.position[i]) > 1)
      return false;
  }
  return true;
}

std::string doubt_about_softening(const Particles& particles, double softening, double G) {
  const auto doubt = [&](std::size_t i, std::size_t j, const char* kind) {
    return fmt::format(
        "that softening changes the orbits of {}, such as particles {} and {}, which are {:.2g} apart; "
        "gravity.softening=0 treats them as point masses",
        kind, particles.id[i], particles.id[j], length(particles.position[i] - particles.position[j]));
  };
  if (particles.velocity.size() != particles.size() || particles.id.size() != particles.size()) return {};
  const auto heaviest =
      static_cast<std::size_t>(std::ranges::max_element(particles.mass) - particles.mass.begin());
  if (particles.mass[heaviest] > 0.01 * std::accumulate(particles.mass.begin(), particles.mass.end(), 0.0)) {
    const double reach = detail::support_per_softening * softening;
    if (const auto partner =
            bound_partner(particles, heaviest, particles_near({&heaviest, 1}, particles, reach), reach, G))
      return doubt(heaviest, *partner, "what is bound to the heaviest particle");
  }

  // Chance puts less than one particle in a thousand so close to another.
  const double reach = softening / 8;
  std::vector<std::size_t> samples(256);
  Random random(0, 1);
  for (std::size_t& sample : samples) sample = random.bits() % particles.size();
  const std::vector<std::size_t> near = particles_near(samples, particles, reach);
  int paired = 0;
  for (const std::size_t i : samples) {
    const auto partner =
        particles.type[i] != ParticleType::gas ? bound_partner(particles, i, near, reach, G) : std::nullopt;
    if (partner && ++paired == 4) return doubt(i, *partner, "binaries");
  }
  return {};
}

double choose_softening(const Particles& particles) {
  constexpr std::size_t samples = 256;
  constexpr std::size_t most_candidates = 65536;
  const std::vector<Vector3d>& positions = particles.position;
  Random random(0, 0);
  const auto any = [&] { return positions[random.bits() % positions.size()]; };

  std::vector<Vector3d> candidates(std::min(positions.size(), most_candidates));
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    candidates[i] = candidates.size() < positions.size() ? any() : positions[i];
  }

  std::vector<double> to_nearest;
  std::vector<double> to_any;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const Vector3d here = any();
    const double distance = length(any() - here);
    if (distance == 0) {
      continue;
    }
    double nearest_squared = distance * distance;
    for (const Vector3d& there : candidates) {
      const double squared = dot(there - here, there - here);
      nearest_squared = squared > 0 ? std::min(nearest_squared, squared) : nearest_squared;
    }
    to_any.push_back(distance);
    to_nearest.push_back(std::sqrt(nearest_squared));
  }
  if (to_any.empty()) {
    return 1;  // Particles at one point have no length of their own.
  }

  const double thinning =
      std::cbrt(static_cast<double>(candidates.size()) / static_cast<double>(positions.size()));
  const double softening = std::min(0.5 * thinning * median(to_nearest), 0.01 * median(to_any));
  return std::stod(fmt::format("{:.1e}", softening));
}

}  // namespace starling::sim
