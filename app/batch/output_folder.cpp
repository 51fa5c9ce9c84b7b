#include "app/batch/output_folder.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "app/batch/measurement_files.hpp"
#include "app/batch/summary.hpp"
#include "app/batch/tracks.hpp"
#include "sim/io/run_folder.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/io/storage/whole_file.hpp"

namespace starling::app {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(fs::path folder, EarlierRun earlier, const sim::RunIdentity& identity,
                           const sim::detail::Communicator& ranks)
    : folder_(std::move(folder)), earlier_(earlier), identity_(identity), ranks_(ranks) {
  if (folder_.empty()) throw std::runtime_error("--out needs the name of a folder");
  ranks.on_first([&] {
    if (!files_of_run().empty() && fs::exists(claim_file())) claim();
  });
}

void OutputFolder::claim() {
  if (claim_) return;
  sim::naming_file(folder_, [&] {
    // Any other failure means a file system without locks, which is no reason not to run.
    if (flock(claim_.emplace(claim_file(), O_RDWR | O_CREAT).number(), LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK) {
      throw std::runtime_error("another run is writing to this folder; wait for it, or choose another --out");
    }
  });
}

fs::path OutputFolder::snapshot(std::uint64_t number) const {
  return folder_ / fmt::format("{}{:04}.hdf5", sim::snapshot_prefix, number);
}

fs::path OutputFolder::member_of_snapshot(std::uint64_t number, unsigned rank) const {
  return snapshot(number).replace_extension(fmt::format("{}.hdf5", rank));
}

bool OutputFolder::belongs_to_a_run(const fs::path& file) const {
  const std::array others{checkpoint(), previous_checkpoint(), diagnostics(), summary(), plot()};
  return sim::SnapshotName::of(file) || sim::number_of_checkpoint_part(file) ||
         sim::names_a_snapshot(snapshot_measured_in(file)) || Tracks::owns(file) ||
         std::ranges::count(others, folder_ / file.filename()) > 0;
}

std::vector<fs::path> OutputFolder::files_of_run() const {
  return sim::naming_file(folder_, [&] {
    std::vector<fs::path> files;
    if (!fs::exists(folder_)) return files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (belongs_to_a_run(entry.path())) files.push_back(entry.path());
    }
    // Checkpoints go first, so that none outlives the snapshots that it counts or its own parts.
    std::ranges::sort(files, {}, [](const fs::path& file) {
      return std::pair{sim::number_of_checkpoint_part(file), file};
    });
    return files;
  });
}

void OutputFolder::require_same_run(const std::string& identity, std::uint64_t step) const {
  if (const std::string difference = identity_.difference_from(identity, step); !difference.empty()) {
    throw std::runtime_error(fmt::format(
        "{}: holds another run, which {}; resume with the same input and --set, or choose another --out",
        folder_.string(), difference));
  }
}

std::optional<sim::Checkpoint> OutputFolder::find_checkpoint(std::vector<std::string>& notes) {
  std::string damage;
  for (const fs::path& path : {checkpoint(), previous_checkpoint()}) {
    if (earlier_ != EarlierRun::resume || !ranks_.of_first(fs::exists(path))) continue;
    ranks_.on_first([&] { claim(); });
    try {
      sim::Checkpoint found = sim::read_checkpoint(path, ranks_);
      ranks_.on_first(
          [&] { require_same_run(found.identity, static_cast<std::uint64_t>(found.state.number("step"))); });
      if (newest_is_damaged_) notes.push_back(damage + "; using the previous checkpoint");
      return found;
    } catch (const sim::DamagedCheckpoint& error) {
      newest_is_damaged_ = true;
      damage = error.what();
    }
  }
  if (damage.empty()) return std::nullopt;
  throw std::runtime_error(damage +
                           ", and there is no whole checkpoint; start a new run from the last snapshot");
}

bool OutputFolder::was_cut_short_before_a_checkpoint() const {
  const bool has_ended = fs::exists(summary()) && !tells_of_a_failure(summary());
  if (!fs::exists(claim_file()) || has_ended || fs::exists(checkpoint()) || fs::exists(previous_checkpoint()))
    return false;
  require_own();
  return true;
}

void OutputFolder::require_own() const {
  std::ostringstream identity;
  identity << std::ifstream(claim_file()).rdbuf();
  require_same_run(identity.str(), 0);
}

void OutputFolder::require_free(std::span<const fs::path> inputs) const {
  const std::vector<fs::path> files = files_of_run();
  for (const fs::path& file : files) sim::require_not_an_input(file, inputs);
  if (files.empty() || earlier_ == EarlierRun::overwrite) return;
  if (earlier_ == EarlierRun::refuse) {
    throw std::runtime_error(folder_.string() +
                             ": holds an earlier run; choose another --out, or add --resume or --overwrite");
  }
  if (!was_cut_short_before_a_checkpoint()) {
    throw std::runtime_error(
        folder_.string() +
        ": holds an earlier run with no checkpoint; choose another --out, or use --overwrite");
  }
}

void OutputFolder::remove_unfinished_files() const {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (belongs_to_a_run(sim::final_name_of(entry.path()))) fs::remove(entry.path());
  }
}

void OutputFolder::start() {
  sim::naming_file(folder_, [&] { fs::create_directories(folder_); });
  claim();
  require_free({});  // Another run may have come and gone since the first look.
  const std::vector<fs::path> earlier = files_of_run();
  sim::naming_file(folder_, [&] {
    for (const fs::path& file : earlier) fs::remove(file);
    remove_unfinished_files();
    if (!claim_) return;
    claim_->truncate(0);
    claim_->write_at(0, identity_.text(0));
    claim_->flush_to_disk();
  });
}

void OutputFolder::go_back_to(std::uint64_t snapshots, std::uint64_t checkpoints) {
  sim::naming_file(folder_, [&] {
    // Or it would push the good one out when the next is written.
    if (newest_is_damaged_) fs::remove(checkpoint());
    fs::remove(summary());
    remove_unfinished_files();
    keep_parts_of(checkpoints);
    std::map<fs::path, std::vector<fs::path>> members;  // by the name of a single file
    std::map<fs::path, std::vector<fs::path>> measurements;
    for (const fs::path& file : files_of_run()) {
      measurements[snapshot_measured_in(file)].push_back(file);
      if (sim::SnapshotName::of(file)) members[folder_ / file.stem().stem() += ".hdf5"].push_back(file);
    }
    std::uint64_t end = snapshots;
    while (members.contains(snapshot(end))) ++end;
    while (end > snapshots) {
      const fs::path later = snapshot(--end);
      for (const fs::path& file : measurements[later]) fs::remove(file);
      for (const fs::path& file : members[later]) fs::remove(file);
    }
  });
}

void OutputFolder::keep_parts_of(std::uint64_t checkpoint) const {
  sim::naming_file(folder_, [&] {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      const std::uint64_t number = sim::number_of_checkpoint_part(entry.path()).value_or(checkpoint);
      if (number != checkpoint && number + 1 != checkpoint) fs::remove(entry.path());
    }
  });
}

}  // namespace starling::app
