#include "sim/io/totals.hpp"

namespace starling::sim {

FileTotals totals_of(const ParticleFile& file) {
  const Particles& particles = file.particles;
  const bool has_energies = !particles.internal_energy.empty() && !file.lacking.internal_energy;

  // The extra bits keep the rounding of a long sum below what is printed.
  using Sum = long double;
  Sum mass = 0;
  Sum kinetic = 0;
  Sum thermal = 0;
  Vector<Sum> moment{};
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Sum m = particles.mass[i];
    mass += m;
    moment += m * vector_cast<Sum>(particles.position[i]);
    kinetic += m * dot(particles.velocity[i], particles.velocity[i]) / 2;
    thermal += has_energies ? m * particles.internal_energy[i] : 0;
  }

  FileTotals totals;
  totals.counts = count_by_type(particles);
  totals.mass = static_cast<double>(mass);
  if (mass > 0) {
    totals.centre_of_mass = vector_cast<double>((1 / mass) * moment);
  }
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (totals.counts[type] > 0 && !file.lacking.velocity[type] && !file.lacking.mass[type]) {
      totals.kinetic = static_cast<double>(kinetic);
    }
  }
  if (has_energies && !file.lacking.mass[index_of(ParticleType::gas)]) {
    totals.thermal = static_cast<double>(thermal);
  }
  return totals;
}

std::vector<std::size_t> massless_gas_in(const ParticleFile& file) {
  const Particles& particles = file.particles;
  std::vector<std::size_t> places;
  if (file.lacking.mass[index_of(ParticleType::gas)]) return places;
  for (std::size_t i = 0; i < particles.internal_energy.size(); ++i) {
    if (particles.type[i] == ParticleType::gas && particles.mass[i] == 0) places.push_back(i);
  }
  return places;
}

}  // namespace starling::sim
