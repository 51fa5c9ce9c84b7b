#include "sim/step/check_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace starling::sim::detail {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw std::runtime_error(rule);
}

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }
bool is_finite(const Vector3d& vector) { return std::isfinite(dot(vector, vector)); }

const char* fault_of(const Particles& particles, std::size_t i) {
  if (static_cast<std::size_t>(particles.type[i]) >= particle_types) return "an unknown type";
  if (!is_finite(particles.position[i])) return "a position that is not finite";
  if (!is_finite(particles.velocity[i])) return "a velocity that is not finite";
  if (!is_amount(particles.mass[i])) return "a mass that is negative or not finite";
  if (particles.type[i] != ParticleType::gas) return nullptr;
  if (particles.mass[i] == 0) return "no mass, which gas needs";
  if (particles.internal_energy.size() != particles.size()) return "no internal energy, which gas needs";
  return is_amount(particles.internal_energy[i]) ? nullptr
                                                 : "an internal energy that is negative or not finite";
}

}  // namespace

void check_input(const Particles& particles) {
  const std::size_t size = particles.size();
  require(size <= most_particles, "a simulation holds at most 2^29 particles");
  require(particles.id.size() == size && particles.mass.size() == size && particles.position.size() == size &&
              particles.velocity.size() == size,
          "every particle needs a type, an ID, a mass, a position and a velocity");
  require(std::isfinite(particles.time), "the time must be finite");
  for (std::size_t i = 0; i < size; ++i) {
    if (const char* fault = fault_of(particles, i)) {
      throw std::runtime_error(fmt::format("particle {} has {}", particles.id[i], fault));
    }
  }
}

void check_input(const Settings& settings) {
  require(std::ranges::all_of(settings.gravity.softening, is_amount) &&
              is_amount(settings.gravity.constant) && is_amount(settings.gas.viscosity) &&
              is_amount(settings.time.max_step),
          "G, the softening, the viscosity and the largest step must be finite and not negative");
  require(settings.gravity.accuracy > 0 && settings.time.accuracy > 0 && settings.gas.courant > 0,
          "the accuracies and the Courant factor must be positive");
  require(settings.gas.gamma > 1 && settings.gas.neighbours >= 16,
          "gas needs a gamma above 1 and at least 16 neighbours");
}

}  // namespace starling::sim::detail
