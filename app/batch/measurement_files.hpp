// A measurement as CSV, and its plot.
#pragma once

#include <filesystem>

#include "sim/measure/measure.hpp"

namespace starling::app {

inline std::filesystem::path plot_beside(std::filesystem::path table) {
  return table.replace_extension(".svg");
}

void write_csv(const std::filesystem::path& path, const sim::detail::Table& table);
void write_plot(const std::filesystem::path& path, sim::detail::Measurement kind,
                const sim::detail::Table& table);

/// In a run's folder: spectrum_0003.csv beside snapshot_0003.hdf5.
std::filesystem::path table_beside(const std::filesystem::path& snapshot, sim::detail::Measurement kind);

/// The snapshot that such a table or plot is of, or nothing for any other file. A user's own table may have
/// such a name, but has no plot of Starling's beside it.
std::filesystem::path snapshot_measured_in(const std::filesystem::path& file);

}  // namespace starling::app
