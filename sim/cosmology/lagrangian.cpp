#include "sim/cosmology/lagrangian.hpp"

#include <numbers>
#include <vector>

namespace starling::sim::detail {

Mesh second_order_source(const Mesh& delta) {
  // The source is a weighted sum of the squares of six fields, which are transformed two at a time.
  constexpr std::array weights{1.0F / 3, -1.0F / 4, -1.0F / 12, -1.0F, -1.0F, -1.0F};
  const int side = Mesh::fast_side((3 * delta.side() + 1) / 2);
  Mesh product(side, delta.ranks());
  for (std::size_t field = 0; field < weights.size(); field += 2) {
    Mesh pair(side, delta.ranks());
    delta.for_each_wave([&](const Mesh::Wave& wave) {
      const auto [x, y, z] = wave;
      const std::array shapes{norm_of(wave), x * x - y * y, x * x + y * y - 2 * z * z, x * y, x * z, y * z};
      pair.at(wave) = delta.at(wave) / static_cast<float>(shapes[0]) *
                      Mesh::Value(static_cast<float>(shapes[field]), static_cast<float>(shapes[field + 1]));
    });
    pair.to_cells(delta.side());
#pragma omp parallel for schedule(static)
    for (std::size_t cell = 0; cell < pair.size(); ++cell) {
      const Mesh::Value value = pair[cell];
      product[cell] +=
          weights[field] * value.real() * value.real() + weights[field + 1] * value.imag() * value.imag();
    }
  }
  product.to_waves(delta.side());
  Mesh source(delta.side(), delta.ranks());
  delta.for_each_wave([&](const Mesh::Wave& wave) {
    source.at(wave) = product.at(wave) / static_cast<float>(std::size_t{1} * side * side * side);
  });
  return source;
}

Mesh displacements(const Mesh& delta, const Mesh& source, std::complex<double> first,
                   std::complex<double> second, int axis, double offset) {
  using Complex = std::complex<double>;
  constexpr double turn = 2 * std::numbers::pi;
  const int side = delta.side();
  std::vector<Complex> shifts;  // by the sum of a wave's numbers
  for (int sum = -2 * side; sum <= 2 * side; ++sum)
    shifts.push_back(std::polar(1.0, turn * offset * sum / side));
  Mesh field(side, delta.ranks());
  delta.for_each_wave([&](const Mesh::Wave& wave) {
    const Complex amplitude = first * Complex(delta.at(wave)) - second * Complex(source.at(wave));
    field.at(wave) = Mesh::Value(amplitude * Complex(0, wave[axis] / (turn * norm_of(wave))) *
                                 shifts[2 * side + wave[0] + wave[1] + wave[2]]);
  });
  field.to_cells();
  return field;
}

}  // namespace starling::sim::detail
