#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "sim/cosmology/growth.hpp"
#include "sim/cosmology/lagrangian.hpp"
#include "sim/cosmology/linear_spectrum.hpp"
#include "sim/generate/models.hpp"
#include "sim/io/readers/file_part.hpp"
#include "sim/particles/slices.hpp"
#include "sim/time/expansion.hpp"
#include "sim/units/constants.hpp"

namespace starling::sim {
namespace {

using detail::LinearSpectrum;
using detail::Mesh;

LinearSpectrum spectrum_for(const ModelRequest& request, double fundamental, int side) {
  const CosmicRequest& cosmic = request.cosmic;
  LinearSpectrum spectrum = cosmic.spectrum.empty()
                                ? LinearSpectrum::eisenstein_hu(request.cosmology, cosmic.spectral_index)
                                : LinearSpectrum::read(cosmic.spectrum);
  const auto require_range = [&](double least, double most, const char* what) {
    if (spectrum.least_k() > least * (1 + 1e-9) || spectrum.most_k() < most * (1 - 1e-9))
      throw std::runtime_error(
          fmt::format("the spectrum has k from {:.3g} to {:.3g} h/Mpc, but {} needs {:.3g} to {:.3g}",
                      spectrum.least_k(), spectrum.most_k(), what, least, most));
  };
  require_range(fundamental, std::numbers::sqrt3 * fundamental * side / 2, "this box");
  if (cosmic.sigma8 > 0) {
    require_range(0.01, 2, "cosmology.sigma8");
    spectrum.scale_to(cosmic.sigma8);
  }
  return spectrum;
}

/// Today's. Each wave is drawn from its own numbers, so a finer mesh only adds shorter ones.
Mesh draw_density(const ModelRequest& request, int side) {
  const double box = request.box.size.x;
  const double fundamental = 2 * std::numbers::pi / box;
  const LinearSpectrum spectrum = spectrum_for(request, fundamental, side);
  std::vector<double> rms_by_norm(3 * side * side / 4 + 1);
  for (std::size_t norm = 1; norm < rms_by_norm.size(); ++norm)
    rms_by_norm[norm] = std::sqrt(spectrum(fundamental * std::sqrt(norm)) / (box * box * box));

  Mesh delta(side, request.ranks);
  delta.for_each_wave([&](const Mesh::Wave& wave) {
    if (wave < Mesh::Wave{}) return;
    std::uint64_t name = 0;
    for (const int number : wave) name = (name << 16U) | static_cast<std::uint16_t>(number);
    Random random(request.seed, name);
    const double phase = random.angle();
    const double size = request.cosmic.is_fixed ? 1 : std::sqrt(-std::log(random.uniform()));
    const Mesh::Value amplitude((request.cosmic.is_paired ? -1.0 : 1.0) *
                                std::polar(size * rms_by_norm[detail::norm_of(wave)], phase));
    delta.at(wave) = amplitude;
    delta.at({-wave[0], -wave[1], -wave[2]}) = std::conj(amplitude);
  });
  return delta;
}

/// Neutral gas follows the microwave background until z = 137, and then cools as it expands (Peebles 1993).
double primordial_energy(double a, double gamma) {
  const double kelvin = detail::background_temperature / a * std::min(1.0, 1 / (138 * a));
  return kelvin * cgs::boltzmann_constant /
         ((gamma - 1) * detail::neutral_molecular_weight * cgs::proton_mass) / 1e10;
}

}  // namespace

int cosmic_lattice_side(const ModelRequest& request) {
  return std::max(4, static_cast<int>(std::lround(std::cbrt(request.count))));
}

Particles generate_cosmic_box(const ModelRequest& request) {
  const CosmologySettings& cosmology = request.cosmology;
  const int side = cosmic_lattice_side(request);
  const double box = request.box.size.x;
  const double a = 1 / (1 + request.cosmic.redshift);
  const Mesh delta = draw_density(request, side);
  const Mesh source = second_order_source(delta);

  // The imaginary parts give dx / d ln a.
  const detail::Growth growth = detail::growth_at(a, cosmology);
  const std::complex<double> first(growth.first, growth.first * growth.first_rate);
  const std::complex<double> second(growth.second, growth.second * growth.second_rate);
  const double speed = box * std::sqrt(a) * cosmology.hubble * detail::Expansion{cosmology}.relative_rate(a);

  const std::size_t count = delta.size();
  const std::size_t before = delta.slabs().own().first * side * side;
  const double gas_share = request.cosmic.has_gas ? cosmology.omega_baryon / cosmology.omega_matter : 0;
  const double mass =
      detail::mean_matter_density(cosmology, request.gravitational_constant) * std::pow(box / side, 3);
  Particles particles = detail::SliceByType({gas_share > 0 ? count : 0, count}).allocate();
  particles.time = a;
  particles.ranks = request.ranks;
  for (const bool is_gas : gas_share > 0 ? std::vector{true, false} : std::vector{false}) {
    const std::size_t start = is_gas ? 0 : particles.size() - count;
    const double offset = is_gas ? 0 : 0.5;
    int axis = 0;
    for (double Vector3d::* const coordinate : {&Vector3d::x, &Vector3d::y, &Vector3d::z}) {
      const Mesh field = displacements(delta, source, first, second, axis, offset);
      const auto stride = static_cast<std::size_t>(std::pow(side, 2 - axis++));
#pragma omp parallel for schedule(static)
      for (std::size_t i = 0; i < count; ++i) {
        const double x =
            (static_cast<double>((before + i) / stride % side) + offset) / side + field[i].real();
        const double wrapped = box * (x - std::floor(x));
        particles.position[start + i].*coordinate = wrapped < box ? wrapped : 0;
        particles.velocity[start + i].*coordinate = speed * field[i].imag();
        particles.mass[start + i] = mass * (is_gas ? gas_share : 1 - gas_share);
      }
    }
    if (is_gas)
      std::fill_n(particles.internal_energy.begin(), count, primordial_energy(a, request.gas.gamma));
  }
  detail::join_lists(particles, {particles.size() - count, count});
  detail::number_from(1, particles);
  return particles;
}

}  // namespace starling::sim
