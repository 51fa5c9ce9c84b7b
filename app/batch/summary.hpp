// summary.json. Scripts rely on its keys.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "app/batch/conservation.hpp"
#include "app/batch/run_stats.hpp"
#include "sim/ranks/ranks.hpp"

namespace starling::app {

enum class Status : std::uint8_t { finished, signal, wall_time, failed };
enum class FailureKind : std::uint8_t { numerical, memory, device, output, movie, log };

struct Ending {
  Status status = Status::finished;
  FailureKind kind = {};  ///< With `cause`, only of a failure.
  std::string cause = {};
  int signal = 0;
};

/// Where a job ended. After a failure the simulation may be gone, so this is a copy.
struct LastState {
  sim::StepReport report;
  sim::Device device = sim::Device::cpu;
  std::uint64_t count = 0;
  std::uint64_t snapshots = 0;                    ///< That are in the folder.
  std::vector<sim::detail::Effort> efforts = {};  ///< Of this job's ranks, if it has several.
};

std::string summary_json(const sim::Scene& scene, const LastState& last, const Ending& ending,
                         const RunStats& stats, const Conservation& conservation);

bool tells_of_a_failure(const std::filesystem::path& summary);

}  // namespace starling::app
