// How a scene is shown and written out. Nothing here affects the simulation.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/math/vector.hpp"

namespace starling::sim {

/// Further values stand for further fields; see gas_quantities.hpp.
enum class GasQuantity : std::uint8_t { column, density, temperature, pressure, speed, smoothing_length };
enum class ColourMap : std::uint8_t { embers, ocean, dusk, grey };

namespace detail {

/// The particles that take their colour from the quantity.
enum class Coloured : std::uint8_t { automatic, gas, halo, disc, bulge, star, sink, stars, all };

/// What the camera moves with.
struct Followed {
  enum class Kind : std::uint8_t { nothing, densest_part, centre_of_mass, component, particle };

  Kind kind = Kind::nothing;
  std::uint64_t number = 0;  ///< A component's, or a particle's ID.

  bool operator==(const Followed&) const = default;
};

/// A view that the camera passes through. What it leaves out is as in the key frame before.
struct KeyFrame {
  double time = 0;
  std::optional<Vector3d> centre = {};
  std::optional<double> width = {};
  std::optional<double> tilt = {};
  std::optional<double> azimuth = {};

  bool operator==(const KeyFrame&) const = default;
};

}  // namespace detail

struct PictureSettings {
  bool stars = true;
  bool dark_matter = true;
  bool gas = true;
  double brightness = 1;

  GasQuantity quantity = GasQuantity::column;
  bool slice = false;
  ColourMap colours = ColourMap::embers;
  bool logarithmic = true;
  double low = 0;  ///< In the user's units. Both ends are automatic unless `high` is above it.
  double high = 0;

  std::uint64_t tree = 0;  ///< The level drawn. Zero for none.
  bool caption = true;

  bool perspective = true;
  // Of the first view.
  double tilt = 30;  ///< Degrees
  double azimuth = 17;
  double zoom = 1;

  detail::Coloured coloured = detail::Coloured::automatic;
  bool has_centre = false;
  Vector3d centre = {};  ///< Counted from what is followed.
  double width = 0;      ///< Zero frames the particles.
  detail::Followed follow = {};
  std::vector<detail::KeyFrame> key_frames = {};  ///< In order of time.
  bool ages = true;
  bool opaque = false;    ///< Gas is drawn as a lit surface.
  bool cut_away = false;  ///< Without what lies above the plane z = constant through the middle of the view.

  bool operator==(const PictureSettings&) const = default;

  /// A slice has no column.
  [[nodiscard]] GasQuantity shown() const {
    return slice && quantity == GasQuantity::column ? GasQuantity::density : quantity;
  }
};

/// What a batch run writes, and when.
struct OutputSettings {
  double interval = 0;  ///< Zero asks for the first and last state only.
  double energy_tolerance = 0.01;
  double checkpoint_seconds = 600;
  double molecular_weight = 0.6;   ///< That of ionised gas, which yt assumes too.
  std::vector<double> times = {};  ///< Of further snapshots.
  std::vector<double> redshifts = {};
  bool is_single_precision = false;
  std::string fields = {};        ///< With commas between them. Empty for all.
  std::string measure = {};       ///< What is measured at each snapshot, likewise. Empty for nothing.
  std::uint64_t track_every = 0;  ///< Steps between measurements of the components and sinks. Zero for none.
};

}  // namespace starling::sim
