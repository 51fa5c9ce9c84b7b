// Hydrogen and helium in ionisation equilibrium, optically thin, with the rates of Katz, Weinberg & Hernquist
// (1996, ApJS 105, 19). All is in cgs.
#pragma once

#include <array>
#include <vector>

#include "primitives/core/portability.hpp"

namespace starling::sim::detail {

inline constexpr double hydrogen_share = 0.76;  ///< Of the mass.
inline constexpr double helium_per_hydrogen = (1 - hydrogen_share) / (4 * hydrogen_share);
inline constexpr double neutral_weight = (1 + 4 * helium_per_hydrogen) / (1 + helium_per_hydrogen);
inline constexpr double ionised_weight = (1 + 4 * helium_per_hydrogen) / (2 + 3 * helium_per_hydrogen);

/// For each hydrogen nucleus, in gas of this mean molecular weight.
STARLING_INLINE float electrons_at(float weight) {
  return static_cast<float>(1 + 4 * helium_per_hydrogen) / weight -
         static_cast<float>(1 + helium_per_hydrogen);
}

/// What the ultraviolet background does to one atom of H, of He and of He+ in a second.
struct Background {
  std::array<double, 3> ionisation{};
  std::array<double, 3> heating{};

  bool operator==(const Background&) const = default;
};

struct BackgroundTable {
  struct Row {
    double log_stretch;  ///< log10(1 + z), rising.
    Background rates;
  };
  std::vector<Row> rows;

  /// A fit to Haardt & Madau (2012, ApJ 746, 125), within a tenth, and exact today. It ends at z = 15.1.
  static const BackgroundTable& built_in();

  /// Linear in the logarithms. There is none before the last row, and the first holds after its time.
  [[nodiscard]] Background at(double redshift) const;
};

struct IonBalance {
  double weight;   ///< The mean molecular weight, in proton masses.
  double cooling;  ///< This and the next are in erg cm³/s, and to be multiplied by n_H².
  double heating;
};

/// Holds the rates of one temperature, which cost more than an equilibrium does.
class PrimordialGas {
 public:
  explicit PrimordialGas(double kelvin);

  /// `hydrogen` is n_H.
  [[nodiscard]] IonBalance at(double hydrogen, const Background& background) const;

 private:
  using Three = std::array<double, 3>;
  struct Ions;
  [[nodiscard]] Ions ions_with(double electrons, const Three& ionisation_per_hydrogen) const;

  // Each is for H, He and He+, or for the ions that recombine to them.
  Three ionisation_{};
  Three recombination_{};
  Three loss_by_atom_{};  ///< Excitation and ionisation.
  Three loss_by_ion_{};   ///< Recombination and bremsstrahlung.
};

}  // namespace starling::sim::detail
