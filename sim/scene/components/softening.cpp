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
#include "sim/math/hash.hpp"
#include "sim/particles/slices.hpp"
#include "sim/particles/system_scale.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim {
namespace {

/// Medians, because one escaper would swamp a mean.
double median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

struct Sample {
  std::uint64_t id;
  ParticleType type;
  double mass;
  Vector3d position;
  Vector3d velocity;
};

std::vector<Sample> samples_at(std::span<const std::uint64_t> places, const Particles& particles) {
  std::vector<Sample> samples(places.size());
  const auto fill = [&]<class T>(T Sample::* member, const std::vector<T>& column) {
    for (std::size_t i = 0; const T& value : detail::fetch<T>(particles.ranks, column, places))
      samples[i++].*member = value;
  };
  fill(&Sample::id, particles.id);
  fill(&Sample::type, particles.type);
  fill(&Sample::mass, particles.mass);
  fill(&Sample::position, particles.position);
  fill(&Sample::velocity, particles.velocity);
  return samples;
}

/// All of this rank's particles within `reach` of one of the samples, and a few more, from one pass over a
/// hashed grid.
std::vector<std::size_t> particles_near(std::span<const Sample> samples, const Particles& particles,
                                        double reach) {
  constexpr unsigned bits = 20;
  const auto cell_of = [&](const Vector3d& place) {
    std::uint64_t hash = 0;
    for (const double along : {place.x, place.y, place.z}) {
      // Adding zero makes the two zeros one.
      hash = detail::hashed(std::bit_cast<std::uint64_t>(std::floor(along / (2 * reach)) + 0.0), hash);
    }
    return hash >> (64 - bits);
  };
  std::vector<bool> is_near(std::size_t{1} << bits);
  for (const Sample& sample : samples) {
    for (unsigned corner = 0; corner < 8; ++corner) {
      const auto side = [&](unsigned axis) { return (corner >> axis & 1U) != 0 ? reach : -reach; };
      is_near[cell_of(sample.position + Vector3d{side(0), side(1), side(2)})] = true;
    }
  }
  std::vector<std::size_t> near;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (is_near[cell_of(particles.position[i])]) near.push_back(i);
  }
  return near;
}

struct Partner {
  double distance;
  std::uint64_t id;
};

/// The nearest within `reach` that is bound to the sample. `near` must have this rank's within that.
std::optional<Partner> bound_partner(const Sample& sample, const Particles& particles,
                                     std::span<const std::size_t> near, double reach, double G) {
  Partner best{reach, 0};
  for (const std::size_t j : near) {
    const Vector3d apart = particles.position[j] - sample.position;
    if (dot(apart, apart) >= best.distance * best.distance || apart == Vector3d{} ||
        particles.type[j] == ParticleType::gas)
      continue;
    const Vector3d motion = particles.velocity[j] - sample.velocity;
    if (dot(motion, motion) * length(apart) < 2 * G * (sample.mass + particles.mass[j]))
      best = {length(apart), particles.id[j]};
  }
  best = std::ranges::min(particles.ranks.gather(best), {}, &Partner::distance);
  return best.distance < reach ? std::optional(best) : std::nullopt;
}

}  // namespace

bool are_few_bodies(const Particles& particles) {
  const detail::Communicator& ranks = particles.ranks;
  if (types_in(particles)[index_of(ParticleType::gas)] ||
      ranks.sum(std::ranges::count_if(particles.mass, [](double mass) { return mass > 0; })) >
          detail::few_bodies)
    return false;
  std::vector<Vector3d> bodies;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (particles.mass[i] > 0) bodies.push_back(particles.position[i]);
  }
  // Points cannot share a place.
  return std::ranges::all_of(ranks.joined(bodies), [&](const Vector3d& place) {
    return ranks.sum(std::ranges::count(particles.position, place)) == 1;
  });
}

std::string doubt_about_softening(const Particles& particles, double softening, double G) {
  const auto doubt = [&](const Sample& sample, const Partner& partner, const char* kind) {
    return fmt::format(
        "that softening changes the orbits of {}, such as particles {} and {}, which are {:.2g} apart; "
        "gravity.softening=0 treats them as point masses",
        kind, sample.id, partner.id, partner.distance);
  };
  if (particles.velocity.size() != particles.size() || particles.id.size() != particles.size()) return {};
  const detail::Slices slices = detail::slices_of(particles);
  const auto own_heaviest = std::ranges::max_element(particles.mass);
  const Sample heaviest = std::ranges::max(
      samples_at(
          particles.ranks.joined(std::vector<std::uint64_t>(
              particles.size() > 0 ? 1 : 0, slices.own().first + (own_heaviest - particles.mass.begin()))),
          particles),
      {}, &Sample::mass);
  if (heaviest.mass > 0.01 * detail::total_mass(particles)) {
    const double reach = detail::support_per_softening * softening;
    if (const auto partner =
            bound_partner(heaviest, particles, particles_near({&heaviest, 1}, particles, reach), reach, G))
      return doubt(heaviest, *partner, "what is bound to the heaviest particle");
  }

  // Chance puts less than one particle in a thousand so close to another.
  const double reach = softening / 8;
  std::vector<std::uint64_t> places(256);
  Random random(0, 1);
  for (std::uint64_t& place : places) place = random.bits() % slices.total();
  const std::vector<Sample> samples = samples_at(places, particles);
  const std::vector<std::size_t> near = particles_near(samples, particles, reach);
  int paired = 0;
  for (const Sample& sample : samples) {
    const auto partner =
        sample.type != ParticleType::gas ? bound_partner(sample, particles, near, reach, G) : std::nullopt;
    if (partner && ++paired == 4) return doubt(sample, *partner, "binaries");
  }
  return {};
}

double choose_softening(const Particles& particles, std::uint64_t sampled_from) {
  constexpr std::size_t samples = 256;
  constexpr std::size_t most_candidates = 65536;
  const std::uint64_t count = particles.ranks.sum(particles.position.size());
  Random random(0, 0);
  const auto draw = [&](std::size_t size, bool takes_all) {
    std::vector<std::uint64_t> places(size);
    for (std::size_t i = 0; i < size; ++i) places[i] = takes_all ? i : random.bits() % count;
    return detail::fetch<Vector3d>(particles.ranks, particles.position, places);
  };
  const std::vector<Vector3d> candidates = draw(std::min(count, most_candidates), count <= most_candidates);
  const std::vector<Vector3d> pairs = draw(2 * samples, false);

  std::vector<double> to_nearest;
  std::vector<double> to_any;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const Vector3d here = pairs[2 * sample];
    const double distance = length(pairs[2 * sample + 1] - here);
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
      std::cbrt(static_cast<double>(candidates.size()) / static_cast<double>(std::max(count, sampled_from)));
  const double softening = std::min(0.5 * thinning * median(to_nearest), 0.01 * median(to_any));
  return std::stod(fmt::format("{:.1e}", softening));
}

}  // namespace starling::sim
