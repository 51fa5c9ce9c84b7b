// Two interlaced meshes cancel the odd aliases, and the cubic spline damps the rest (Sefusatti et al. 2016,
// MNRAS 460, 3624).
#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "sim/cosmology/mesh.hpp"
#include "sim/measure/kernels.hpp"
#include "sim/measure/measure.hpp"
#include "sim/particles/slices.hpp"

namespace starling::sim::detail {
namespace {

/// Of the waves whose length rounds to one multiple of the fundamental.
struct Shell {
  double waves = 0;
  double number = 0;
  double power = 0;

  Shell operator+(const Shell& more) const {
    return {waves + more.waves, number + more.number, power + more.power};
  }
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

  const std::size_t count = side / 2;
  std::vector<Shell> by_x(count * count);  // for one order of summation
  mesh.for_each_wave([&](const Mesh::Wave& wave) {
    const auto [x, y, z] = wave;
    const double number = std::sqrt(norm_of(wave));
    if (wave < Mesh::Wave{} || 2 * number >= side - 1) return;
    const Complex forward = mesh.at(wave);
    const Complex backward = std::conj(mesh.at({-x, -y, -z}));
    const Complex delta =
        (forward + backward + (forward - backward) * Complex(0, -1) * shifts[2 * side + x + y + z]) /
        (4 * window[x] * window[std::abs(y)] * window[std::abs(z)]);
    Shell& shell = by_x[x * count + std::lround(number)];
    shell = shell + Shell{1, number, std::norm(delta)};
  });
  std::vector<Shell> shells(count);
  for (std::size_t i = 0; const Shell& part : mesh.ranks().sums(std::move(by_x))) {
    Shell& shell = shells[i++ % count];
    shell = shell + part;
  }
  return shells;
}

/// Each rank fills its slab, from copies of the particles that reach into it.
void deposit(const Subject& subject, double total, Mesh& mesh) {
  const Particles& particles = subject.particles;
  const PeriodicBox box = PeriodicBox::from(subject.settings.box);
  const int side = mesh.side();
  const auto fill = [&](std::span<const Vector3d> positions, std::span<const double> masses) {
    if (mesh.size() > 0)
      make_measure_kernels(subject.device, positions)
          ->deposit(masses, total, box, side, mesh.slabs().own(), &mesh[0]);
  };
  if (particles.ranks.is_alone()) return fill(particles.position, particles.mass);
  const Shuffle shuffle(particles.ranks, particles.size(), [&](std::size_t i, const auto& send) {
    // The two splines' five planes, and one below for rounding.
    const auto lowest =
        static_cast<int>(box.wrapped(particles.position[i]).x / box.period.x * side) - 2 + side;
    const unsigned first = mesh.slabs().holder_of(lowest % side);
    send(first);
    for (unsigned last = first, plane = lowest + 1; plane < lowest + 6U; ++plane) {
      const unsigned holder = mesh.slabs().holder_of(plane % side);
      if (std::exchange(last, holder) != holder && holder != first) send(holder);
    }
  });
  const std::vector<Vector3d> positions = shuffle.carry<Vector3d>(particles.position);
  fill(positions, shuffle.carry<double>(particles.mass));
}

}  // namespace

Table measure_spectrum(const Subject& subject, const MeasureOptions& options) {
  require_measurable(Measurement::spectrum, subject, options);
  const Communicator& ranks = subject.particles.ranks;
  const std::vector<double>& masses = subject.particles.mass;
  const int side = Mesh::fast_side(
      options.mesh > 0
          ? options.mesh
          : std::clamp(2 * static_cast<int>(std::lround(std::cbrt(total_count(subject.particles)))), 8, 512));
  const double mass = total_mass(subject.particles);
  Mesh mesh(side, ranks);
  deposit(subject, mass, mesh);
  mesh.to_waves();

  const double box = subject.settings.box.size.x;
  const double volume = box * box * box;
  const double squares = ranks.in_turn(
      0.0, [&](double& sum) { sum = std::inner_product(masses.begin(), masses.end(), masses.begin(), sum); });
  const double shot_noise = volume * squares / (mass * mass);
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
