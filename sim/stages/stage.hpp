// A step is a list of stages. Each names the arrays that it reads and writes: fields of the field table, and
// loans of scratch memory. A loan lasts from the stage that borrows it to the last that names it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "sim/particles/particle_arrays.hpp"
#include "sim/report.hpp"

namespace starling::sim::detail {

/// A field that the run lacks may be named, and is ignored.
using ArrayNames = std::vector<std::string_view>;

// These stand for several fields.
inline constexpr std::string_view every_field = "every field";
inline constexpr std::string_view sorted_fields = "sorted fields";  ///< All but the derived ones.

/// One scratch array. Its pointer is set when the memory is planned, and its contents start undefined.
struct Room {
  std::size_t bytes;
  std::function<void(std::byte*)> point_at;
  std::size_t planes = 1;              ///< Equal parts, each of which grows with the array.
  mutable std::byte* start = nullptr;  ///< Once it is planned.
};

template <class T>
Room room_for(T*& array, std::size_t size, std::size_t planes = 1) {
  return {planes * size * sizeof(T), [&array](std::byte* memory) { array = reinterpret_cast<T*>(memory); },
          planes};
}

struct Loan {
  std::string_view name;
  std::vector<Room> rooms;
};

enum class Runs : std::uint8_t {
  while_gate_is_open,
  when_rebuilding,  ///< Not in a substep that refits the old tree.
  when_dense,
  when_sparse,  ///< And not again if the substep is resumed.
  always,       ///< For the stages that open the gate and report on it.
};

/// For all but `always`.
inline const bool* flag_for(Runs condition, const Gate* gate) {
  const std::array flags{&gate->is_open, &gate->is_rebuilding, &gate->is_dense, &gate->must_coast};
  return flags.at(static_cast<std::size_t>(condition));
}

struct Stage {
  /// Queues the stage's launches. On a single rank it must not allocate or wait, as it is recorded and
  /// replayed.
  using Run = std::function<void(const ParticleArrays&)>;

  std::string_view name;
  Timer timer;
  Run run;
  Runs condition = Runs::while_gate_is_open;
  ArrayNames read = {};
  ArrayNames written = {};
  std::vector<Loan> loans = {};
  bool can_close_gate = false;
  bool is_repeatable = false;
  bool takes_from_other_ranks = false;
  bool is_on_host = false;

  /// Among several ranks.
  [[nodiscard]] bool may_be_undone() const { return can_close_gate || takes_from_other_ranks; }

  Stage& reads(const ArrayNames& names) {
    read.insert(read.end(), names.begin(), names.end());
    return *this;
  }

  /// What they held before is no longer needed.
  Stage& writes(const ArrayNames& names) {
    written.insert(written.end(), names.begin(), names.end());
    return *this;
  }

  Stage& changes(const ArrayNames& names) { return reads(names).writes(names); }

  Stage& borrows(std::string_view loan, std::vector<Room> rooms) {
    loans.push_back({loan, std::move(rooms)});
    return writes({loan});
  }

  Stage& runs(Runs when) {
    condition = when;
    return *this;
  }

  /// The host then makes room, and the substep is queued again from the top.
  Stage& may_run_out_of_room() {
    can_close_gate = true;
    return *this;
  }

  /// If what they send does not fit or is too little, the fields that it changes are put back and it runs
  /// again. What it does to loans must bear repeating.
  Stage& needs_other_ranks() {
    takes_from_other_ranks = true;
    return *this;
  }

  /// It is never recorded, and so may wait. It must look at the gate itself.
  Stage& runs_on_host() {
    is_on_host = true;
    return *this;
  }

  /// Although it writes sorted fields, queueing the substep again does no harm.
  Stage& is_safe_to_repeat() {
    is_repeatable = true;
    return *this;
  }
};

struct StageList {
  std::list<Stage> stages;
  ArrayNames kept;  ///< Loans that are read between substeps, as every field is.
  /// Loans that last from one substep into the next, unless that rebuilds the tree.
  ArrayNames carried;
  ArrayNames for_rebuilds;  ///< Loans that their stages touch only in a substep that rebuilds.
  bool may_refit = false;

  Stage& add(std::string_view name, Timer timer, Stage::Run run) {
    return stages.emplace_back(Stage{name, timer, std::move(run)});
  }

  /// Its time counts with that of the earlier stage.
  Stage& add_after(std::string_view earlier, std::string_view name, Stage::Run run) {
    const auto found = std::ranges::find(stages, earlier, &Stage::name);
    if (found == stages.end()) throw std::logic_error("there is no stage called " + std::string(earlier));
    return *stages.insert(std::next(found), Stage{name, found->timer, std::move(run)});
  }
};

}  // namespace starling::sim::detail
