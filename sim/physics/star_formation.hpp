// The Schmidt law, as in the AGORA comparison (Kim et al. 2016, ApJ 833, 202). Dense gas turns into stars at
//
//   d rho / dt = efficiency rho / t_ff,   t_ff = sqrt(3 pi / (32 G rho)),
//
// a whole particle at a time and by chance. The star keeps the particle's ID, mass, velocity and metals.
#pragma once

#include <numbers>

#include "sim/physics/subgrid.hpp"

namespace starling::sim::detail {

/// The `supernova_delay` of a star that only waits for the gas around it.
inline constexpr float supernova_is_due = 1e-30F;

class StarFormation : public Subgrid {
 public:
  StarFormation(const Subgrid& shared, const Settings& settings)
      : Subgrid(shared),
        rate_(static_cast<float>(settings.stars.efficiency *
                                 std::sqrt(32 * settings.gravity.constant / (3 * std::numbers::pi)))),
        threshold_(static_cast<float>(settings.stars.threshold / hydrogen_per_density(settings))),
        // In the early universe all gas is dense, so it must also have ten times the mean density.
        least_comoving_density_(
            settings.cosmology.expands()
                ? static_cast<float>(10 * mean_matter_density(settings.cosmology, settings.gravity.constant))
                : 0),
        delay_(maximum(static_cast<float>(settings.stars.delay * 1e6 * cgs::year / settings.units.time()),
                       supernova_is_due)),
        to_suns_a_year_(
            static_cast<float>(settings.units.mass / cgs::solar_mass * cgs::year / settings.units.time())) {}

  STARLING_INLINE void operator()(Index i) const {
    const ParticleArrays& particles = gas.particles;
    if (!particles.is_gas(i)) return;
    const float density = gas.clock->now.physical_density(particles.density[i]);
    const bool is_dense = density >= threshold_ && particles.density[i] >= least_comoving_density_;
    const float rate = is_dense ? rate_ * std::sqrt(density) : 0;
    const float mass = particles.mass[i];
    if (rate == 0 || !advances() || draw(i, i) >= -std::expm1(-rate * step_of(i))) {
      accounts[i].star_formation_rate = particles.star_formation_rate[i] = to_suns_a_year_ * rate * mass;
      return;
    }
    accounts[i].stars_formed = mass;
    accounts[i].radiated +=
        static_cast<float>(mass * particles.internal_energy[i] * gas.clock->now.physical_energy());
    particles.type[i] = ParticleType::star;
    particles.formation_time[i] = gas.clock->time_after_substep();
    particles.supernova_delay[i] = delay_;
    particles.blast[i] = {};
  }

 private:
  float rate_;  ///< At a density of 1.
  float threshold_;
  float least_comoving_density_;
  float delay_;
  float to_suns_a_year_;
};

}  // namespace starling::sim::detail
