// The one table of scene keys. It drives scene files, `--set`, the viewer's panel and the reference page.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/particles/types.hpp"
#include "sim/scene/keys/scene_config.hpp"
#include "sim/units/quantity.hpp"

namespace starling::sim {

/// The finite numbers from `lowest` to `highest`, both included. Either may be infinite.
struct ValueRange {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();

  [[nodiscard]] bool contains(double value) const;
  [[nodiscard]] std::string describe() const;  ///< Such as "from 16 to 512" or "0 or more".
};

/// What a number that is written with a unit must be, and is converted to.
struct Measure {
  Dimension dimension;
  bool is_cgs;        ///< Otherwise in the scene's units.
  double in_cgs = 1;  ///< The unit of such a key.

  /// Its unit, if it has one, must suit.
  [[nodiscard]] double of(const Quantity& quantity, const Units& units) const {
    return is_cgs && quantity.unit ? quantity.in(cgs_units) / in_cgs : quantity.in(units);
  }
};

/// Where a key's value lives, and so its type.
using KeyValue =
    std::variant<double*, PerType<double>*, Vector3d*, std::array<bool, 3>*, std::uint64_t*, bool*,
                 GravityMethod*, EquationOfState*, GasKernel*, Layout*, GasQuantity*, ColourMap*,
                 ParticleType*, OrbitCentre*, FieldKind*, FieldPreset*, Equilibrium*, detail::Coloured*,
                 GasScheme*, Cooling*, Feedback*, std::string*, std::vector<double>*>;

/// Every value but text is held as numbers here: false is 0, and a choice is its place among the names.
struct Parameter {
  std::string_view key;
  KeyValue (*field)(SceneConfig&);
  std::string_view unit = {};  ///< "length", "time" and so on, in the scene's units. Empty for pure numbers.
  ValueRange range = {};
  std::span<const std::string_view> names = {};  ///< Of a choice. The range says which of them are allowed.
  std::string_view word_for_zero = {};           ///< A word that a number key takes too, and holds as zero.
  std::string_view chosen_default =
      {};  ///< In words, where the default is not the value in a new SceneConfig.
  std::string_view help;
  bool one_for_all = false;  ///< A single value may stand for the whole list.
  bool live = false;         ///< Part of Settings, and safe to change during a run.

  template <class T>
  [[nodiscard]] bool holds() const {
    SceneConfig scratch;
    return std::holds_alternative<T*>(field(scratch));
  }

  /// Whether it takes any number of values.
  [[nodiscard]] bool is_list() const { return holds<std::vector<double>>(); }

  /// Whether it is about one component's particles, and not about the whole simulation.
  [[nodiscard]] bool is_of_component() const;

  /// Whether it is about pictures or words, which never touch the simulation.
  [[nodiscard]] bool is_for_the_eye() const;

  /// None if its numbers take no unit.
  [[nodiscard]] std::optional<Measure> measure() const;

  /// The values that are allowed, such as "from 16 to 512" or "tree, direct or none".
  [[nodiscard]] std::string allowed() const;

  /// One of the numbers as a scene would write it.
  [[nodiscard]] std::string spell(double value) const;

  /// None for text.
  [[nodiscard]] std::vector<double> numbers(SceneConfig& config) const;

  /// Sets number `index`, once it is checked.
  void set(SceneConfig& config, std::size_t index, double value) const;

  /// A live parameter's value: one number, or one for each particle type.
  [[nodiscard]] std::vector<double> read(const Settings& settings) const;
};

std::span<const Parameter> parameters();

}  // namespace starling::sim
