#include "app/cli/json.hpp"

#include <nlohmann/json.hpp>

namespace starling::app {
namespace {

using Json = nlohmann::ordered_json;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

}  // namespace

std::string as_json(const Conditions& conditions, const std::vector<ProblemResult>& results) {
  Json list = Json::array();
  bool all_pass = true;
  for (const ProblemResult& result : results) {
    Json checks = Json::array();
    for (const Check& check : result.findings.checks) {
      Json& entry = checks.emplace_back(Json{{"what", check.what}, {"value", check.value}});
      constexpr std::array bounds{"at_most", "at_least", "ideally"};
      entry[bounds.at(static_cast<std::size_t>(check.bound))] = check.limit;
      entry["passed"] = check.passes();
      if (check.with_default_kernel) entry["with_default_kernel"] = *check.with_default_kernel;
      all_pass = all_pass && check.passes();
    }
    list.push_back({{"name", result.name},
                    {"count", result.findings.particles},
                    {"seconds", result.seconds},
                    {"plot", result.plot.string()},
                    {"checks", checks}});
  }
  return Json{{"device", conditions.device == sim::Device::gpu ? "gpu" : "cpu"},
              {"size", conditions.by_size<std::string>("small", "full")},
              {"passed", all_pass},
              {"problems", list}}
      .dump(2, ' ', false, Json::error_handler_t::replace);
}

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
