#include "sim/generate/equilibrium/sampling.hpp"

#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "sim/generate/equilibrium/disc_support.hpp"
#include "sim/generate/equilibrium/sphere_sampler.hpp"
#include "sim/particles/allocate.hpp"

namespace starling::sim::detail {
namespace {

void add_note(const Surroundings& around, std::string note) {
  if (around.notes != nullptr) around.notes->push_back(std::move(note));
}

void check_distribution(const SphereSampler& sampler, const Part& part, const Surroundings& around) {
  constexpr double noticeable = 0.005;
  constexpr double tolerable = 0.05;
  if (sampler.misplaced_share() < noticeable) return;
  const std::string table = around.table + std::string(part.table);
  const std::string remedy = part.kinematics.anisotropy_radius > 0
                                 ? fmt::format("raise {}anisotropy_radius", table)
                             : part.kinematics.anisotropy > -0.5 ? fmt::format("lower {}anisotropy", table)
                                                                 : fmt::format("change {}radius", table);
  const std::string fault = fmt::format(
      "its density needs a negative distribution function in this potential, and the nearest equilibrium "
      "moves "
      "{:.1f}% of its mass; {}",
      100 * sampler.misplaced_share(), remedy);
  if (sampler.misplaced_share() > tolerable) throw std::runtime_error(fault);
  add_note(around, fault);
}

/// 2 T_r / T_t above about 1.7 (Polyachenko & Shukhman 1981, Soviet Astron. 25, 533).
void check_radial_orbits(const SphereSampler::Moments& mean, const Part& part, const Surroundings& around) {
  const double ratio = 2 * mean.radial_squared / mean.tangential_squared;
  const bool binds_itself = Well{.sources = {part}}.virial(part) > around.well.virial(part) / 2;
  if (ratio > 1.7 && binds_itself) {
    add_note(
        around,
        fmt::format("its orbits are so radial (2 T_r / T_t = {:.2f}) that it may turn into a bar; {} {}{}{}",
                    ratio, part.kinematics.anisotropy_radius > 0 ? "raise" : "lower", around.table,
                    part.table, part.kinematics.anisotropy_radius > 0 ? "anisotropy_radius" : "anisotropy"));
  }
}

/// Reversing orbits leaves the density as it is (Lynden-Bell 1960, MNRAS 120, 204). This is the share of
/// those against the spin that gives Peebles's lambda = J sqrt|E| / G M^(5/2), with the kinetic energy for
/// |E|.
double share_to_reverse(const SphereSampler::Moments& mean, const Part& part, const Surroundings& around) {
  const double spin = part.kinematics.spin;
  if (spin == 0) return 0;
  if (part.mass == 0)
    throw std::runtime_error(fmt::format("{}{}spin needs a mass above zero", around.table, part.table));
  const double most =
      mean.angular_momentum / 2 * std::sqrt((mean.radial_squared + mean.tangential_squared) / 2) / part.mass;
  if (std::abs(spin) > most) {
    throw std::runtime_error(
        fmt::format("{}{}spin is {:g}, but with all its orbits turning one way it reaches only {:.3g}",
                    around.table, part.table, spin, most));
  }
  return std::abs(spin) / most;
}

/// Particles come in pairs at opposite positions, so that each part's centre of mass is the centre. Radii and
/// speeds are spread evenly, since chance would make a halo's inner mass wrong for the stars that lie in it.
struct Partner {
  EvenPoint shares;
  Random of_pair;
  double side;  ///< 1 or -1
};

class PartMaker {
 public:
  PartMaker(Particles& particles, const ModelRequest& request, const Surroundings& around)
      : particles_(particles), request_(request), around_(around) {}

  void add_sphere(const Part& part) {
    const SphereSampler sampler(*part.sphere, part.kinematics,
                                [&](double r) { return around_.well.pull(r, part.type); });
    check_distribution(sampler, part, around_);
    double reversed = 0;
    if (part.kinematics != Kinematics{}) {
      const SphereSampler::Moments mean = sampler.moments();
      check_radial_orbits(mean, part, around_);
      reversed = share_to_reverse(mean, part, around_);
    }
    add(part.type, part.mass, part.count, [&](Partner one, Random& own) {
      const double slower_share = std::fmod(one.shares.second + (one.side > 0 ? 0 : 0.5), 1);
      PhasePoint point =
          sampler.draw(one.shares.first, slower_share, one.side * one.of_pair.direction(), own);
      if (part.kinematics.spin * cross(point.position, point.velocity).z < 0 && own.uniform() < reversed)
        point.velocity = -point.velocity;
      return point;
    });
  }

  void add_disc(const Part& part, std::span<const Part> all) {
    DiscSupport support = support_in(around_.well, *part.disc, part.type);
    support.surface_density = Curve::of(part.disc->radii(), [&](double r) {
      double sum = 0;
      for (const Part& other : all) sum += other.disc ? other.disc->surface_density(r) : 0;
      return sum;
    });
    const Disc disc(*part.disc, support);
    if (disc.warmth() > 0.4) {
      add_note(around_,
               fmt::format("a disc's radial dispersion is {:.2f} of its circular speed, too hot for the "
                           "epicycle approximation, so it will settle by several percent; lower {}{}toomre_q",
                           disc.warmth(), around_.table, part.table));
    }
    const double gas_share =
        part.gas_share.value_or(static_cast<double>(part.gas_count) / static_cast<double>(part.count));
    add(part.type, (1 - gas_share) * part.mass, part.count - part.gas_count, [&](Partner one, Random& own) {
      return disc.star_at(one.side * disc.draw_position(one.shares.first, one.of_pair), own);
    });
    const double sound_speed =
        starting_sound_speed(request_.gas) / std::sqrt(request_.gravitational_constant);
    add(ParticleType::gas, gas_share * part.mass, part.gas_count, [&](Partner one, Random&) {
      return disc.gas_at(one.side * disc.draw_position(one.shares.first, one.of_pair), sound_speed);
    });
  }

  /// At the centre, at rest.
  void add_point(const Part& part) {
    add(part.type, part.mass, part.count, [](const Partner&, Random&) { return PhasePoint{}; });
  }

 private:
  template <class Draw>
  void add(ParticleType type, double mass, std::uint64_t count, const Draw& draw) {
    const double speed_unit = std::sqrt(request_.gravitational_constant);
    const double gas_energy = std::pow(starting_sound_speed(request_.gas), 2) / (request_.gas.gamma - 1);
    populate(particles_, {first_, count, type, mass, gas_energy}, request_.seed,
             [&](Random& own, std::size_t place) {
               const std::size_t pair = (place - first_) / 2;
               const Partner one{{Random(~request_.seed, ~first_), pair},
                                 Random(~request_.seed, first_ + pair),
                                 (place - first_) % 2 == 0 ? 1.0 : -1.0};
               const PhasePoint point = draw(one, own);
               return PhasePoint{point.position, speed_unit * point.velocity};
             });
    first_ += count;
  }

  Particles& particles_;
  const ModelRequest& request_;
  const Surroundings& around_;
  std::size_t first_ = 0;
};

}  // namespace

Particles sample_parts(std::span<const Part> parts, const ModelRequest& request) {
  const bool has_gas = std::ranges::any_of(parts, [](const Part& part) { return part.gas_count > 0; });
  Particles particles =
      allocate_particles(count_of(parts), has_gas ? WithGas::yes : WithGas::no, request.ranks);
  const Surroundings alone{.well = {.sources = {parts.begin(), parts.end()}}};
  PartMaker maker(particles, request, request.surroundings != nullptr ? *request.surroundings : alone);
  for (const Part& part : parts) {
    if (!part.needs_velocities()) {
      maker.add_point(part);
    } else if (part.sphere) {
      maker.add_sphere(part);
    } else {
      maker.add_disc(part, parts);
    }
  }
  if (total_mass(particles) > 0) move_to_centre_of_mass(particles);
  return particles;
}

}  // namespace starling::sim::detail
