#include "sim/cosmology/growth.hpp"

#include <cmath>
#include <valarray>

#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

/// Not normalised. In supercomoving time, D1'' = 3/2 Om a D1 and D2'' = 3/2 Om a (D2 - D1²) (Bouchet et al.
/// 1995, A&A 296, 575).
Growth integrate_growth(double a, CosmologySettings cosmology) {
  using State = std::valarray<double>;  // D1, D1', D2, D2'
  cosmology.hubble = 1;
  const Expansion expansion{cosmology};
  const auto slope = [&](double log_a, const State& y) -> State {
    const double pull = 1.5 * cosmology.omega_matter * std::exp(log_a);
    return State{y[1], pull * y[0], y[3], pull * (y[2] - y[0] * y[0])} / expansion.rate(std::exp(log_a));
  };

  // The growing mode beside radiation (Meszaros 1974, A&A 37, 225).
  constexpr double early = 1e-7;
  const double rate = expansion.rate(early);
  const double second = -3.0 / 7 * early * early;
  State y{early + 2 * cosmology.omega_radiation / (3 * cosmology.omega_matter), early * rate, second,
          2 * second * rate};
  constexpr int steps = 2000;
  const double step = std::log(a / early) / steps;
  for (int i = 0; i < steps; ++i) {  // by Runge and Kutta's rule
    const double x = std::log(early) + i * step;
    const State k1 = slope(x, y);
    const State k2 = slope(x + step / 2, y + step / 2 * k1);
    const State k3 = slope(x + step / 2, y + step / 2 * k2);
    y += step / 6 * (k1 + 2.0 * (k2 + k3) + slope(x + step, y + step * k3));
  }
  return {y[0], y[1] / (y[0] * expansion.rate(a)), y[2], y[3] / (y[2] * expansion.rate(a))};
}

}  // namespace

Growth growth_at(double a, const CosmologySettings& cosmology) {
  Growth growth = integrate_growth(a, cosmology);
  const double today = integrate_growth(1, cosmology).first;
  growth.first /= today;
  growth.second /= today * today;
  return growth;
}

}  // namespace starling::sim::detail
