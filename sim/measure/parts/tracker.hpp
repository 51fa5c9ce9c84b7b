// Measures the components and the sinks where the particles are. It remembers nothing from one call to the
// next but its memory, so a run, a resumed run and a snapshot give the same. All ranks get the tables.
#pragma once

#include "sim/measure/measure.hpp"
#include "sim/measure/parts/part_kernels.hpp"

namespace starling::sim::detail {

class Tracker {
 public:
  struct Tables {
    Table
        components;  ///< A row for each type of particle in each component; docs/galaxies.md has the columns.
    Table sinks;     ///< By ID.
  };

  explicit Tracker(Device device) : kernels_(make_part_kernels(device)) {}

  [[nodiscard]] Tables measure(const ParticleView& view, const Settings& settings, double time) const;
  [[nodiscard]] Tables measure(const Subject& subject) const;

  /// With no rows.
  static Tables headings();

 private:
  std::unique_ptr<PartKernels> kernels_;
};

}  // namespace starling::sim::detail
