// A measurement as CSV, and its plot.
#pragma once

#include <filesystem>

#include "sim/measure/measure.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

inline std::filesystem::path plot_beside(std::filesystem::path table) {
  return table.replace_extension(".svg");
}

/// Throws if the scene asks for what cannot be measured in these particles.
void require_measurable(const sim::Scene& scene, const sim::Particles& particles, sim::Device device);

/// With commas between them, and whole numbers in full.
std::string as_cells(const std::vector<double>& row);

void write_csv(const std::filesystem::path& path, const sim::detail::Table& table);
/// A table of components or sinks that has a column of times is plotted against those.
void write_plot(const std::filesystem::path& path, sim::detail::Measurement kind,
                const sim::detail::Table& table, const std::vector<std::string>& component_names = {});

/// In a run's folder: spectrum_0003.csv beside snapshot_0003.hdf5.
std::filesystem::path table_beside(const std::filesystem::path& snapshot, sim::detail::Measurement kind);

/// The snapshot that such a table or plot is of, or nothing for any other file. A user's own table may have
/// such a name, but has no plot of Starling's beside it.
std::filesystem::path snapshot_measured_in(const std::filesystem::path& file);

}  // namespace starling::app
