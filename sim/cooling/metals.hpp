// What metals add to the cooling of gas of solar metallicity, in erg cm³/s and to be multiplied by n_H².
#pragma once

#include <vector>

namespace starling::sim::detail {

/// A smoothly broken power law, fitted within 13% to the Cloudy table of Grackle that has no radiation (Smith
/// et al. 2017, MNRAS 466, 2217; Ferland et al. 2013, RMxAA 49, 137), from 10 K to 1e9 K and for n_H from
/// 0.01 to 1e4.
class FittedMetals {
 public:
  explicit FittedMetals(double kelvin);

  [[nodiscard]] double cooling(double hydrogen) const;

 private:
  double in_thin_gas_ = 0;
  double quenching_ = 0;  ///< The power by which collisions put out the lines in dense gas.
};

struct MetalTable {
  // Each axis rises.
  std::vector<double> log_hydrogen;
  std::vector<double> redshifts;  ///< One, if the table holds at any.
  std::vector<double> log_kelvin;
  std::vector<double> cooling;  ///< By those three, of which the last runs fastest.
  std::vector<double> heating;  ///< The same, or empty.

  /// Cooling less heating, each linear in its logarithm. The table's edges hold beyond them, but nothing
  /// heats before its highest redshift.
  [[nodiscard]] double net_cooling(double hydrogen, double redshift, double kelvin) const;
};

}  // namespace starling::sim::detail
