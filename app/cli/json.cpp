#include "app/cli/json.hpp"

#include <nlohmann/json.hpp>

namespace starling::app {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

}  // namespace

std::string as_json(const ForceMeasurement& measurement) {
  return Json{{"count", measurement.count},
              {"device", measurement.device == sim::Device::gpu ? "gpu" : "cpu"},
              {"samples", measurement.error.samples},
              {"median", measurement.error.median},
              {"p99", measurement.error.p99},
              {"build_ms", measurement.build_milliseconds},
              {"force_ms", measurement.force_milliseconds}}
      .dump(2);
}

std::string as_json(const sim::ParticleFile& file, const sim::FileTotals& totals) {
  const auto& centre = totals.centre_of_mass;
  return Json{{"format", file.format},
              {"count", file.particles.size()},
              {"counts", totals.counts},
              {"time", file.particles.time},
              {"mass", totals.mass},
              {"centre_of_mass", centre ? Json{centre->x, centre->y, centre->z} : Json()},
              {"kinetic", or_null(totals.kinetic)},
              {"thermal", or_null(totals.thermal)}}
      .dump(2);
}

}  // namespace starling::app
