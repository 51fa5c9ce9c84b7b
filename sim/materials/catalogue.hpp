// The materials that have names and IDs of their own, and those that a run can use.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/materials/substance.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

inline constexpr std::size_t tillotson_parameters = 11;
inline constexpr std::uint64_t ideal_gas_id = 0;
inline constexpr std::uint64_t largest_material_id = 999;

/// The unit of such a quantity, in SI units.
inline double in_si(const Dimension& powers, const Units& units) {
  return units.of(powers) / si_units.of(powers);
}

struct KnownMaterial {
  std::uint64_t id;
  std::string_view name;
  std::string_view file = {};  ///< Of a table, as SWIFT and WoMa call it.
  std::array<double, tillotson_parameters> tillotson = {};
};

std::span<const KnownMaterial> known_materials();

/// Null if there is none.
const KnownMaterial* known_material(std::uint64_t id);

/// A scene's own name comes before a known one. A number stands for itself.
std::optional<std::uint64_t> material_named(std::string_view name, std::span<const Material> own);

/// Its number, if it has no name.
std::string name_of_material(std::uint64_t id, std::span<const Material> own);

/// Whether it is built in or among `own`.
bool is_available(std::uint64_t id, std::span<const Material> own);

/// Throws for any that is ill-formed.
void check_materials(std::span<const Material> own);

/// The built-in materials and a run's own.
class Substances {
 public:
  Substances(std::span<const Material> own, double gamma);

  /// The tables and cold curves, one after another.
  [[nodiscard]] const std::vector<float>& numbers() const { return numbers_; }

  /// They read `numbers`, or a copy of them on a device.
  template <class Real>
  [[nodiscard]] std::vector<Substance<Real>> reading(const float* numbers) const;

 private:
  std::vector<Material> materials_;
  std::vector<std::size_t> starts_;
  std::vector<float> numbers_;
  double gamma_;
};

}  // namespace starling::sim::detail
