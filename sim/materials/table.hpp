// An equation of state in a table over density and temperature, as SESAME and ANEOS give them. It is read as
// SWIFT reads it: each of the two nearest columns of density is searched for the energy, and all that is
// interpolated is a logarithm. Beyond the table the last cell goes on. In SI units.
#pragma once

#include <cmath>
#include <vector>

#include "primitives/core/count.hpp"
#include "sim/materials/tillotson.hpp"

namespace starling::sim::detail {

/// The logarithms of the densities and of the temperatures, and then those of the energy, the pressure and
/// the sound speed, each with the temperature running fastest. The energy never falls as that rises.
struct MaterialTable {
  Index densities = 0;
  Index temperatures = 0;
  std::vector<float> logarithms;
  std::uint32_t checksum = 0;  ///< Of its file.
};

template <class Real>
class TableView {
 public:
  TableView() = default;
  /// `logarithms` is the table's, or a copy.
  TableView(const MaterialTable& table, const float* logarithms)
      : densities_(table.densities), temperatures_(table.temperatures), log_density_(logarithms) {}

  [[nodiscard]] STARLING_INLINE Response<Real> at(Real rho, Real u) const {
    if (!(u > 0)) return {0, 0};
    const Cell cell = cell_of(rho, u);
    return {value_in(cell, plane(1), temperatures_), value_in(cell, plane(2), temperatures_)};
  }

  [[nodiscard]] STARLING_INLINE Real temperature(Real rho, Real u) const {
    return u > 0 ? value_in(cell_of(rho, u), log_temperature(), 0) : 0;
  }

  [[nodiscard]] STARLING_INLINE Real energy(Real rho, Real kelvin) const {
    const Place row = place_on(log_temperature(), temperatures_, std::log(kelvin));
    return value_in({place_on(log_density_, densities_, std::log(rho)), {row, row}}, plane(0), temperatures_);
  }

 private:
  struct Place {
    Index below;
    Real along;
  };
  struct Cell {
    Place column;
    Place rows[2];
  };

  [[nodiscard]] STARLING_INLINE const float* log_temperature() const { return log_density_ + densities_; }
  [[nodiscard]] STARLING_INLINE const float* plane(Index number) const {
    return log_temperature() + temperatures_ + std::size_t{number} * densities_ * temperatures_;
  }

  STARLING_INLINE static Place place_on(const float* axis, Index size, Real value) {
    Index below = 0;
    for (Index above = size - 1; above - below > 1;) {
      const Index middle = (below + above) / 2;
      (axis[middle] <= value ? below : above) = middle;
    }
    const Real width = axis[below + 1] - axis[below];
    return {below, width > 0 ? (value - axis[below]) / width : 1};
  }

  [[nodiscard]] STARLING_INLINE Cell cell_of(Real rho, Real u) const {
    const Place column = place_on(log_density_, densities_, std::log(rho));
    const float* const energies = plane(0) + std::size_t{column.below} * temperatures_;
    return {column,
            {place_on(energies, temperatures_, std::log(u)),
             place_on(energies + temperatures_, temperatures_, std::log(u))}};
  }

  /// Below a column's least energy, or where the value falls with the temperature, it takes the lower nodes.
  STARLING_INLINE static Real value_in(const Cell& cell, const float* values, Index stride) {
    const float* const left = values + std::size_t{cell.column.below} * stride + cell.rows[0].below;
    const float* const right = values + std::size_t{cell.column.below + 1} * stride + cell.rows[1].below;
    const bool is_regular =
        cell.rows[0].along >= 0 && cell.rows[1].along >= 0 && left[0] <= left[1] && right[0] <= right[1];
    const Real first = left[0] + (is_regular ? cell.rows[0].along * (left[1] - left[0]) : 0);
    const Real second = right[0] + (is_regular ? cell.rows[1].along * (right[1] - right[0]) : 0);
    return std::exp(first + cell.column.along * (second - first));
  }

  Index densities_ = 0;
  Index temperatures_ = 0;
  const float* log_density_ = nullptr;
};

}  // namespace starling::sim::detail
