// Two interlaced meshes cancel the odd aliases, and the cubic spline damps the rest (Sefusatti et al. 2016,
// MNRAS 460, 3624).
#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "sim/cosmology/mesh.hpp"
#include "sim/measure/kernels.hpp"
#include "sim/measure/measure.hpp"

namespace starling::sim::detail {
namespace {

/// Of the waves whose length rounds to one multiple of the fundamental.
struct Shell {
  double waves = 0;
  double number = 0;
  double power = 0;
};

std::vector<Shell> sum_shells(const Mesh& mesh) {
  using Complex = std::complex<double>;
  const int side = mesh.side();
  std::vector<double> window(side / 2, 1);
  for (int n = 1; n < side / 2; ++n) {
    const double angle = std::numbers::pi * n / side;
    window[n] = std::pow(std::sin(angle) / angle, 4);
  }
  std::vector<Complex> shifts;
  for (int sum = -2 * side; sum <= 2 * side; ++sum)
    shifts.push_back(std::polar(1.0, std::numbers::pi * sum / side));

  std::vector<std::vector<Shell>> by_x(side / 2, std::vector<Shell>(side / 2));  // for one order of summation
  for_each_wave(side, [&](const Mesh::Wave& wave) {
    const auto [x, y, z] = wave;
    const double number = std::sqrt(norm_of(wave));
    if (wave < Mesh::Wave{} || 2 * number >= side - 1) return;
    const Complex forward = mesh.at(wave);
    const Complex backward = std::conj(mesh.at({-x, -y, -z}));
    const Complex delta =
        (forward + backward + (forward - backward) * Complex(0, -1) * shifts[2 * side + x + y + z]) /
        (4 * window[x] * window[std::abs(y)] * window[std::abs(z)]);
    Shell& shell = by_x[x][std::lround(number)];
    shell = {shell.waves + 1, shell.number + number, shell.power + std::norm(delta)};
  });
  std::vector<Shell> shells(side / 2);
  for (const std::vector<Shell>& plane : by_x) {
    for (std::size_t i = 0; i < shells.size(); ++i)
      shells[i] = {shells[i].waves + plane[i].waves, shells[i].number + plane[i].number,
                   shells[i].power + plane[i].power};
  }
  return shells;
}

}  // namespace

Table measure_spectrum(const Subject& subject, const MeasureOptions& options) {
  require_measurable(Measurement::spectrum, subject);
  if (options.mesh != 0 && (options.mesh < 8 || options.mesh > 1024))
    throw std::runtime_error("the mesh must have from 8 to 1024 cells a side");
  const std::vector<double>& masses = subject.particles.mass;
  const int side = Mesh::fast_side(
      options.mesh > 0 ? options.mesh
                       : std::clamp(2 * static_cast<int>(std::lround(std::cbrt(masses.size()))), 8, 512));
  const double mass = std::accumulate(masses.begin(), masses.end(), 0.0);
  Mesh mesh(side);
  make_measure_kernels(subject.device, subject.particles.position)
      ->deposit(masses, mass, PeriodicBox::from(subject.settings.box), side, &mesh[0]);
  mesh.to_waves();

  const double box = subject.settings.box.size.x;
  const double volume = box * box * box;
  const double shot_noise =
      volume * std::inner_product(masses.begin(), masses.end(), masses.begin(), 0.0) / (mass * mass);
  Table table{
      .names = {"k", "power", "modes", "shot_noise"},
      .summary = fmt::format("a mesh of {}^3; the shot noise, {:.4g}, is not subtracted", side, shot_noise)};
  for (const Shell& shell : sum_shells(mesh)) {
    if (shell.waves > 0)
      table.rows.push_back({2 * std::numbers::pi / box * shell.number / shell.waves,
                            volume * shell.power / shell.waves, 2 * shell.waves, shot_noise});
  }
  return table;
}

}  // namespace starling::sim::detail
