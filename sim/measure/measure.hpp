// Measurements of a snapshot, as tables in its own units. Of comoving particles, lengths and densities are
// comoving, and speeds peculiar. Several ranks measure their slices together, and the first gets the table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/device.hpp"
#include "sim/measure/kinds.hpp"
#include "sim/settings.hpp"

namespace starling::sim::detail {

struct MeasureOptions {
  int mesh = 0;                 ///< Cells along the box. Zero for twice as many as particles, up to 512.
  double linking_length = 0.2;  ///< In mean spacings.
  std::uint64_t least_members = 20;
  std::optional<Vector3d> centre = {};  ///< Of a profile. By default the densest place.
  std::size_t most_haloes = SIZE_MAX;
  double planet_density =
      0;  ///< In kg/m³, for the edge of a remnant's disc. Zero for the Earth's, if there are materials.
};

struct Subject {
  const Particles& particles;
  const Settings& settings;
  bool is_comoving;
  Device device;

  [[nodiscard]] double scale_factor() const { return is_comoving ? particles.time : 1; }
};

struct Table {
  std::vector<std::string> names;
  std::vector<std::vector<double>> rows = {};
  std::string summary = {};  ///< One line on how it was made.

  [[nodiscard]] std::vector<double> column(std::string_view name) const;
};

Table measure_spectrum(const Subject& subject, const MeasureOptions& options);
Table measure_profile(const Subject& subject, const MeasureOptions& options);
Table measure_remnants(const Subject& subject, const MeasureOptions& options);

/// Several ranks give only the table.
struct Haloes {
  Table table;                         ///< By falling count, and then by least ID.
  std::vector<std::uint32_t> members;  ///< The places of one halo's particles after another's.
  std::vector<std::size_t> first;      ///< Where each halo's begin. One more entry ends the last.
};

Haloes find_haloes(const Subject& subject, const MeasureOptions& options);

/// Throws if a run with these settings and particles could not be measured so.
void require_measurable(Measurement kind, const Subject& subject, const MeasureOptions& options = {});

Table measure(Measurement kind, const Subject& subject, const MeasureOptions& options = {});

}  // namespace starling::sim::detail
