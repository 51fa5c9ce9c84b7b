// What files record beside their particles.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace starling::sim {

/// Scene keys and their numbers, such as {"units.G", {1}}.
using SceneKeys = std::map<std::string, std::vector<double>>;

/// What a header says of an expanding universe, whether or not its run used that.
struct Cosmology {
  double redshift = 0;
  double omega_matter = 0;
  double omega_lambda = 0;
  double h = 1;
  /// As SWIFT has them: the time is cosmic, velocities are peculiar and internal energies are comoving.
  bool has_swift_conventions = false;
  double omega_baryon = 0;
  double omega_radiation = 0;
};

}  // namespace starling::sim
