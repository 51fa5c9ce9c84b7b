// A table in SWIFT's layout whose answers are known.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>

namespace starling::tests {

/// An ideal gas with gamma = 1.5 and u = 1000 T, on uneven axes. Its logarithms are linear, so a look-up is
/// exact.
inline std::string table_of_ideal_gas() {
  std::string text = "# Material ideal\n# version_date\n20220714\n4 3\n1e-3 1 50 1e4\n10 300 1e6\n";
  for (const double kelvin : {10.0, 300.0, 1e6}) {
    for (const double rho : {1e-3, 1.0, 50.0, 1e4})
      text += fmt::format("{} {} {} 0\n", 1000 * kelvin, 500 * rho * kelvin, std::sqrt(750 * kelvin));
  }
  return text;
}

}  // namespace starling::tests
