// Takes a substep on one of several ranks. Messages cannot be recorded in a graph, so the host goes through
// the stages one by one. If any rank lacks room or an import, all undo that stage and run it again.
#pragma once

#include <map>
#include <set>

#include "sim/domains/domain.hpp"
#include "sim/stages/stage_runner.hpp"

namespace starling::sim::detail {

template <class Executor>
class RankSteps {
 public:
  using Env = typename StageRunner<Executor>::Env;
  /// Gives the rank what it lacks, and lists the stages anew.
  using MakeRoom = std::function<void(const Gate& closed, const Setback&)>;

  RankSteps(Executor& executor, StageRunner<Executor>& runner, Sharing<Env>& sharing,
            const ParticleSet& particles, MakeRoom make_room)
      : executor_(executor),
        runner_(runner),
        all_(sharing),
        set_(particles),
        make_room_(std::move(make_room)) {}

  /// Lends the stages that may be undone the room for a copy of each field that they change.
  void prepare(StageList& list) {
    copies_.clear();
    may_spawn_ = std::ranges::count(list.stages, "spawn", &Stage::name) > 0;
    for (Stage& stage : list.stages) {
      if (!stage.may_be_undone()) continue;
      Copies& copies = copies_[stage.name];
      std::vector<Room> rooms;
      for (const Field& field : fields) {
        if (set_.room_of(field).empty() || std::ranges::count(stage.read, field.name) == 0 ||
            std::ranges::count(stage.written, field.name) == 0)
          continue;
        rooms.push_back(room_for(copies[&field], set_.room_of(field).size()));
      }
      if (!rooms.empty())
        stage.borrows(*loan_names_.insert("copies for " + std::string(stage.name)).first, std::move(rooms));
    }
  }

  void take_substep() {
    const Effort before = all_.ranks.effort();
    bool is_usual = true;
    if (may_spawn_) prepare_for_children();
    for (std::size_t index = 0; index < runner_.stages(); ++index) {
      runner_.begin_stage(index);
      if (runs(runner_.stage(index).condition)) {
        while (!try_stage(index)) is_usual = false;
      }
      runner_.end_stage(index);
      if (index == 0) all_.gate = gate();
    }
    executor_.wait();
    if (is_usual) all_.migration.count_work((all_.ranks.effort() - before).work());
  }

  void copy(const std::byte* from, std::byte* to, std::size_t bytes) {
    executor_.for_each(
        simt::divide_up(bytes, sizeof(std::uint64_t)),
        [from = reinterpret_cast<const std::uint64_t*>(from), to = reinterpret_cast<std::uint64_t*>(to)]
        STARLING_DEVICE(std::uint64_t word) { to[word] = from[word]; });
  }

 private:
  using Copies = std::map<const Field*, std::byte*>;

  struct Outcome {
    bool lacks_room;
    bool has_missed;
  };

  [[nodiscard]] Gate gate() const { return downloaded(executor_, set_.arrays().gate); }

  [[nodiscard]] bool runs(Runs condition) const {
    return condition == Runs::always || *flag_for(condition, &all_.gate);
  }

  /// If any rank wants children, all must plan a rebuild, and none may close its gate for want of slots.
  void prepare_for_children() {
    Population population = downloaded(executor_, set_.arrays().population);
    const std::uint64_t wanted = Communicator(all_.ranks).sum<std::uint64_t>(population.children_wanted);
    if (wanted == 0) return;
    if (set_.arrays().long_origin == nullptr && population.numbered + wanted > UINT32_MAX)
      throw std::runtime_error("the run has numbered 2^32 particles; start a new one from its last snapshot");
    population.children_wanted = std::clamp<Index>(population.children_wanted, 1, population.owned + 1);
    executor_.upload(set_.arrays().population, &population, sizeof(population));
    if (const Index slots = population.owned + population.children_wanted; slots > set_.arrays().most_owned)
      make_room_({}, {.is_short = true, .owned = slots});
  }

  void copy_changed_fields(std::string_view stage, bool is_undoing) {
    for (const auto& [field, kept] : copies_.at(stage)) {
      std::byte* const array = field->array_in(set_.arrays());
      copy(is_undoing ? kept : array, is_undoing ? array : kept,
           field->bytes() * all_.migration.holding().particles);
    }
  }

  /// Returns false if it must be run again.
  bool try_stage(std::size_t index) {
    const std::string_view name = runner_.stage(index).name;
    if (!runner_.stage(index).may_be_undone()) {
      runner_.run_stage(index);
      return true;
    }
    float& margin = margins_.try_emplace(name, 1).first->second;
    all_.margin = margin;
    all_.setback = {};
    copy_changed_fields(name, false);
    runner_.run_stage(index);

    const Gate closed = gate();
    const Outcome own{all_.setback.is_short || closed.shortage != Shortage::none,
                      downloaded(executor_, all_.has_missed.data()) != 0};
    const std::vector<Outcome> outcomes = all_.ranks.gather(own);
    const bool has_missed = std::ranges::any_of(outcomes, &Outcome::has_missed);
    if (!has_missed && std::ranges::none_of(outcomes, &Outcome::lacks_room)) {
      margin = 1 + 0.9F * (std::min(margin, 2.0F) - 1);
      return true;
    }
    if (has_missed && margin == infinity) throw std::logic_error("a search has missed what no rank has");
    if (has_missed) margin *= margin < 8 ? 1.5F : margin;
    all_.has_missed.clear();
    executor_.upload(set_.arrays().gate, &all_.gate, sizeof(Gate));
    copy_changed_fields(name, true);
    if (own.lacks_room)
      runner_.carry_through(index, all_.gate.is_rebuilding ? Path::rebuild : Path::refit,
                            [&] { make_room_(closed, all_.setback); });
    return false;
  }

  Executor& executor_;
  StageRunner<Executor>& runner_;
  Sharing<Env>& all_;
  const ParticleSet& set_;
  MakeRoom make_room_;
  bool may_spawn_ = false;
  std::map<std::string_view, Copies> copies_;
  std::set<std::string> loan_names_;
  std::map<std::string_view, float> margins_;  ///< By which each stage's searches overstate their reach.
};

}  // namespace starling::sim::detail
