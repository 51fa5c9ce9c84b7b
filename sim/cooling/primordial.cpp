#include "sim/cooling/primordial.hpp"

#include <algorithm>
#include <cmath>

namespace starling::sim::detail {

const BackgroundTable& BackgroundTable::built_in() {
  static const BackgroundTable fit{
      {{0, {{2.28e-14, 1.24e-14, 5.55e-16}, {1.424338e-25, 1.794442e-25, 1.826485e-26}}},
       {0.28, {{3.73e-13, 2.22e-13, 7.34e-15}, {2.39e-24, 2.96e-24, 2.21e-25}}},
       {0.43, {{8.80e-13, 5.21e-13, 1.46e-14}, {5.59e-24, 6.83e-24, 4.38e-25}}},
       {0.53, {{9.95e-13, 5.83e-13, 1.08e-14}, {6.30e-24, 7.23e-24, 3.31e-25}}},
       {0.61, {{7.90e-13, 4.59e-13, 3.52e-15}, {5.00e-24, 5.07e-24, 1.29e-25}}},
       {0.78, {{4.44e-13, 2.50e-13, 1.45e-17}, {2.85e-24, 2.63e-24, 9.51e-28}}},
       {0.88, {{1.75e-13, 1.27e-13, 1.29e-19}, {1.24e-24, 1.56e-24, 1.50e-29}}},
       {0.99, {{2.60e-14, 2.53e-14, 1.59e-21}, {2.05e-25, 3.74e-25, 1.24e-30}}},
       {1.12, {{2.00e-15, 2.27e-15, 1.03e-22}, {1.67e-26, 3.56e-26, 1.33e-31}}},
       {1.207, {{1.97e-16, 2.68e-16, 2.03e-23}, {1.79e-27, 4.42e-27, 2.58e-32}}}}};
  return fit;
}

Background BackgroundTable::at(double redshift) const {
  const double place = std::log10(1 + redshift);
  const auto earlier = std::ranges::lower_bound(rows, place, {}, &Row::log_stretch);
  if (earlier == rows.end()) return {};
  if (earlier == rows.begin()) return earlier->rates;
  const Row& later = *std::prev(earlier);
  const double share = (place - later.log_stretch) / (earlier->log_stretch - later.log_stretch);
  Background between;
  for (const auto kind : {&Background::ionisation, &Background::heating}) {
    for (std::size_t i = 0; i < 3; ++i)
      (between.*kind)[i] =
          std::pow((later.rates.*kind)[i], 1 - share) * std::pow((earlier->rates.*kind)[i], share);
  }
  return between;
}

/// The paper's tables 1 and 2.
PrimordialGas::PrimordialGas(double kelvin) {
  const double T = kelvin;
  const double root = std::sqrt(T);
  const double damping = 1 / (1 + std::sqrt(T / 1e5));
  const double radiative = std::pow(T / 1e3, -0.2) / (1 + std::pow(T / 1e6, 0.7));
  const double dielectronic = std::exp(-470000 / T) * (1 + 0.3 * std::exp(-94000 / T)) / (T * root);
  const double free_free = 1.42e-27 * root * (1.1 + 0.34 * std::exp(-std::pow(5.5 - std::log10(T), 2) / 3));
  const Three collisions{root * damping * std::exp(-157809.1 / T), root * damping * std::exp(-285335.4 / T),
                         root * damping * std::exp(-631515 / T)};

  ionisation_ = {5.85e-11 * collisions[0], 2.38e-11 * collisions[1], 5.68e-12 * collisions[2]};
  recombination_ = {8.4e-11 * radiative / root, 1.5e-10 * std::pow(T, -0.6353) + 1.9e-3 * dielectronic,
                    3.36e-10 * radiative / root};
  loss_by_atom_ = {
      1.27e-21 * collisions[0] + 7.5e-19 * damping * std::exp(-118348 / T), 9.38e-22 * collisions[1],
      4.95e-22 * collisions[2] + 5.54e-17 * std::pow(T, -0.397) * damping * std::exp(-473638 / T)};
  loss_by_ion_ = {8.70e-27 * root * radiative + free_free,
                  1.55e-26 * std::pow(T, 0.3647) + 1.24e-13 * dielectronic + free_free,
                  3.48e-26 * root * radiative + 4 * free_free};
}

/// For each hydrogen nucleus.
struct PrimordialGas::Ions {
  Three atoms;  ///< H, He, He+
  Three ions;   ///< H+, He+, He++

  [[nodiscard]] double electrons() const { return ions[0] + ions[1] + 2 * ions[2]; }
};

PrimordialGas::Ions PrimordialGas::ions_with(double electrons, const Three& ionisation_per_hydrogen) const {
  Three ratio{};  // of each ion to its atom
  for (std::size_t i = 0; i < 3; ++i)
    ratio[i] = (ionisation_[i] + ionisation_per_hydrogen[i] / electrons) / recombination_[i];
  const double hydrogen = 1 / (1 + ratio[0]);
  const double helium = helium_per_hydrogen / (1 + ratio[1] * (1 + ratio[2]));
  return {{hydrogen, helium, helium * ratio[1]},
          {hydrogen * ratio[0], helium * ratio[1], helium * ratio[1] * ratio[2]}};
}

IonBalance PrimordialGas::at(double hydrogen, const Background& background) const {
  Three per_hydrogen = background.ionisation;
  for (double& rate : per_hydrogen) rate /= hydrogen;
  // More electrons leave fewer ions, at most in inverse proportion or its square, so the geometric mean of a
  // guess and its outcome converges.
  Ions state = ions_with(1, per_hydrogen);
  for (double guess = 1; background != Background{} && std::abs(state.electrons() - guess) > 1e-6 * guess &&
                         state.electrons() > 1e-30;) {
    guess = std::sqrt(guess * state.electrons());
    state = ions_with(guess, per_hydrogen);
  }
  const double electrons = state.electrons();
  IonBalance balance{(1 + 4 * helium_per_hydrogen) / (1 + helium_per_hydrogen + electrons), 0, 0};
  for (std::size_t i = 0; i < 3; ++i) {
    balance.cooling += electrons * (state.atoms[i] * loss_by_atom_[i] + state.ions[i] * loss_by_ion_[i]);
    balance.heating += state.atoms[i] * background.heating[i] / hydrogen;
  }
  return balance;
}

}  // namespace starling::sim::detail
