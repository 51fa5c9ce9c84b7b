#include "app/cli/launch/launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "app/cli/launch/mpi_ranks.hpp"
#include "app/cli/log.hpp"
#include "sim/device.hpp"
#include "sim/host/words.hpp"

namespace starling::app {
namespace {

/// Zero if it is not set.
std::uint64_t number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? sim::detail::whole_number(text).value_or(0) : 0;
}

bool names_a_run(std::span<const char* const> arguments) {
  const std::vector<std::string_view> words(arguments.begin(), arguments.end());
  const auto place = std::ranges::find(words, "run") - words.begin();
  return place < std::ssize(words) && (place == 1 || (place <= 3 && words[1].starts_with("--device")));
}

#if STARLING_HAS_MPI

void join_over_mpi(std::span<const char* const> arguments, Launch& launch) {
  constexpr std::uint64_t gibibyte = 1U << 30U;  // MPI counts in an int
  const std::uint64_t asked = number_in("STARLING_MPI_PIECE_BYTES");
  MpiWorld world = start_mpi(
      {asked > 0 ? std::min(asked, gibibyte) : gibibyte, number_in("STARLING_MPI_CUDA_AWARE") != 0});
  const sim::detail::Communicator ranks(*world.ranks);
  const std::string command =
      fmt::format("{}\n{}", std::filesystem::current_path().string(), fmt::join(arguments.subspan(1), "\n"));
  if (const std::size_t hash = std::hash<std::string>{}(command); ranks.any(hash != ranks.of_first(hash))) {
    launch.notes = {"the launcher's copies have different arguments or folders, so each runs alone"};
    return;
  }
  launch = {std::move(world.ranks), ranks};
  is_muted = !ranks.is_first();

  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    const auto share =
        static_cast<int>(std::thread::hardware_concurrency() / launch.transport->ranks_on_host());
    omp_set_num_threads(std::clamp(share, 1, omp_get_num_procs()));
  }
  // Slurm may show each rank only its own.
  const unsigned gpus = sim::detail::gpu_count();
  if (gpus > 1) sim::detail::use_gpu(world.rank_on_host % gpus, sim::detail::Peers::ignore);
}

#endif

}  // namespace

void join_launch(std::span<const char* const> arguments, Launch& launch) {
  const std::uint64_t by_mpirun = std::max(number_in("OMPI_COMM_WORLD_SIZE"), number_in("PMI_SIZE"));
  const std::uint64_t copies = by_mpirun > 0 ? by_mpirun : number_in("SLURM_STEP_NUM_TASKS");
  if (copies <= 1 || !names_a_run(arguments) || number_in("STARLING_ALONE") != 0) return;
#if STARLING_HAS_MPI
  if (by_mpirun > 0 || std::getenv("PMIX_RANK") != nullptr) return join_over_mpi(arguments, launch);
  constexpr std::string_view cause =
      "with no means for MPI, so each runs alone; to share one run, use srun --mpi=pmix";
#else
  constexpr std::string_view cause =
      "but this build has no MPI, so each runs alone; to share one run, install MPI and build again";
#endif
  launch.notes = {fmt::format("{} copies have been launched, {}", copies, cause)};
}

}  // namespace starling::app
