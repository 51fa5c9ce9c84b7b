// What a row of the field table says about one field.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "sim/particles/array_view.hpp"
#include "sim/particles/particle_arrays.hpp"
#include "sim/units/units.hpp"

namespace starling::sim::detail {

/// A bit for each type of particle.
using TypeMask = std::uint8_t;
inline constexpr TypeMask all_types = 0xff;
inline constexpr TypeMask only_gas = 1U << static_cast<unsigned>(ParticleType::gas);
inline constexpr TypeMask only_stars = 1U << static_cast<unsigned>(ParticleType::star);
inline constexpr TypeMask only_sinks = 1U << static_cast<unsigned>(ParticleType::sink);

STARLING_INLINE constexpr bool includes(TypeMask types, ParticleType type) {
  return (types >> static_cast<unsigned>(type) & 1U) != 0;
}

enum class Life : std::uint8_t {
  lasting,    ///< Follows its particle through each sort.
  in_record,  ///< The same, as a member of `SortRecord`.
  derived,    ///< Found anew for the active particles in each substep. A sort may overwrite it.
};

struct Field {
  std::string_view name;  ///< In checkpoints, in the lists of stages and in `Particles::extra`.
  Feature needs = Feature::any;
  TypeMask carriers = all_types;  ///< Users see zero for the other types.
  Life life = Life::lasting;
  Dimension dimension = {};
  std::string_view plural = {};   ///< Its name in Python. With none, users never see the field.
  std::string_view dataset = {};  ///< Its name in snapshots, if it goes there.
  bool is_input = false;          ///< Whether a run starts from the user's values.
  float initial = 0;              ///< Otherwise it starts from this.
  float least = -infinity;        ///< Users see no lower value.

  double stretch = 0;  ///< In an expanding universe, users see it times the scale factor to this power.
  std::string_view fixed_unit = {};  ///< Of a field that is not in the scene's units.

  // `Row` fills in the rest.
  Element element = Element::float64;
  int columns = 1;
  std::byte* (*array_in)(const ParticleArrays&) = nullptr;
  void (*point_at)(ParticleArrays&, std::byte*) = nullptr;

  template <class T>
  [[nodiscard]] constexpr Field with(T Field::* member, T value) const {
    Field changed = *this;
    changed.*member = value;
    return changed;
  }

  // Rows are written with these, since nvcc 12.0 drops designated initialisers that follow a skipped member.
  [[nodiscard]] constexpr Field needing(Feature feature) const { return with(&Field::needs, feature); }
  [[nodiscard]] constexpr Field carried_by(TypeMask types) const { return with(&Field::carriers, types); }
  [[nodiscard]] constexpr Field living(Life how) const { return with(&Field::life, how); }
  [[nodiscard]] constexpr Field measuring(Dimension what) const { return with(&Field::dimension, what); }
  [[nodiscard]] constexpr Field shown_as(std::string_view in_python,
                                         std::string_view in_snapshots = {}) const {
    return with(&Field::plural, in_python).with(&Field::dataset, in_snapshots);
  }
  [[nodiscard]] constexpr Field stretched(double power) const { return with(&Field::stretch, power); }
  [[nodiscard]] constexpr Field always_in(std::string_view unit) const {
    return with(&Field::fixed_unit, unit);
  }
  [[nodiscard]] constexpr Field as_input() const { return with(&Field::is_input, true); }
  [[nodiscard]] constexpr Field starting_at(float value) const { return with(&Field::initial, value); }
  [[nodiscard]] constexpr Field at_least(float value) const { return with(&Field::least, value); }

  [[nodiscard]] constexpr bool is_shown() const { return !plural.empty(); }
  [[nodiscard]] constexpr std::size_t bytes() const { return columns * bytes_of(element); }

  [[nodiscard]] std::string in_words() const {
    std::string words(name);
    std::ranges::replace(words, '_', ' ');
    return words;
  }
};

template <class T>
constexpr Element element_of() {
  if (std::is_same_v<T, double> || std::is_same_v<T, Vector3d>) return Element::float64;
  if (std::is_same_v<T, float> || std::is_class_v<T>) return Element::float32;  // structs hold floats
  return sizeof(T) == 1   ? Element::uint8
         : sizeof(T) == 2 ? Element::uint16
         : sizeof(T) == 4 ? Element::uint32
                          : Element::uint64;
}

/// Ties a field to its member of `ParticleArrays`. The member is part of the type, so that kernels can loop
/// over the table while they are compiled.
template <auto member>
struct Row {
  using Value = std::remove_pointer_t<std::remove_cvref_t<decltype(std::declval<ParticleArrays>().*member)>>;

  constexpr explicit Row(const Field& described) : field(described) {
    field.element = element_of<Value>();
    field.columns = static_cast<int>(sizeof(Value) / bytes_of(field.element));
    field.array_in = bytes_in;
    field.point_at = point_at;
  }

  STARLING_INLINE static Value* array_in(const ParticleArrays& particles) { return particles.*member; }

  Field field;

 private:
  static std::byte* bytes_in(const ParticleArrays& particles) {
    return reinterpret_cast<std::byte*>(particles.*member);
  }
  static void point_at(ParticleArrays& particles, std::byte* room) {
    particles.*member = reinterpret_cast<Value*>(room);
  }
};

}  // namespace starling::sim::detail
