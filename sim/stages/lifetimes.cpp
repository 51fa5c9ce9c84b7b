#include "sim/stages/lifetimes.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/particles/field_table.hpp"

namespace starling::sim::detail {
namespace {

using NameSet = std::set<std::string_view>;

/// A stage's names, with the groups of fields spelt out.
struct Uses {
  const Stage* stage;
  NameSet read;
  NameSet written;

  [[nodiscard]] bool is_on(Path path) const {
    return stage->condition != (path == Path::rebuild ? Runs::when_sparse : Runs::when_rebuilding);
  }
};

NameSet spelt_out(const ArrayNames& names) {
  NameSet all(names.begin(), names.end());
  const bool has_every = all.erase(every_field) > 0;
  const bool has_sorted = all.erase(sorted_fields) > 0;
  for (const Field& field : fields) {
    if (has_every || (has_sorted && field.life != Life::derived)) all.insert(field.name);
  }
  return all;
}

[[noreturn]] void refuse_stage(const Stage& stage, const std::string& cause) {
  throw std::logic_error(fmt::format("the stage '{}' {}", stage.name, cause));
}

void check_names(const std::vector<Uses>& all, Path path, const ArrayNames& carried) {
  NameSet known = spelt_out({every_field});
  for (const Uses& uses : all) {
    if (!uses.is_on(path)) continue;
    const auto require_known = [&](const NameSet& names) {
      for (const std::string_view name : names) {
        if (!known.contains(name) && (path == Path::rebuild || std::ranges::count(carried, name) == 0))
          refuse_stage(*uses.stage,
                       fmt::format("names '{}', which is no field and is not yet borrowed", name));
      }
    };
    require_known(uses.read);
    for (const Loan& loan : uses.stage->loans) {
      if (!known.insert(loan.name).second)
        refuse_stage(*uses.stage, fmt::format("borrows '{}', but that name is taken", loan.name));
    }
    require_known(uses.written);
  }
}

/// After a shortage the substep begins again, so the particles must be in their arrays and unchanged.
void check_resuming(const std::vector<Uses>& all, const Lifetimes& lifetimes) {
  const NameSet sorted = spelt_out({sorted_fields});
  const Stage* unrepeatable = nullptr;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Stage& stage = *all[index].stage;
    for (const std::string_view name : sorted) {
      if (all[index].written.contains(name) && !stage.is_repeatable) unrepeatable = &stage;
      if (stage.can_close_gate && !lifetimes.at(name).needed_after[moment_of(index, Path::rebuild)])
        refuse_stage(stage, fmt::format("may run out of room while '{}' is lent", name));
    }
    if (stage.can_close_gate && unrepeatable != nullptr)
      refuse_stage(stage,
                   fmt::format("may run out of room after '{}' has changed particles", unrepeatable->name));
  }
}

}  // namespace

Lifetimes lifetimes_in(const StageList& list) {
  if (list.stages.size() > most_stages) throw std::logic_error("a step has too many stages");
  std::vector<Uses> all;
  all.reserve(list.stages.size());
  for (const Stage& stage : list.stages)
    all.push_back({&stage, spelt_out(stage.read), spelt_out(stage.written)});

  NameSet kept = spelt_out({every_field});
  kept.insert(list.kept.begin(), list.kept.end());
  kept.insert(list.carried.begin(), list.carried.end());
  Lifetimes lifetimes;
  for (const Path path : paths) {
    check_names(all, path, list.carried);
    NameSet needed = kept;
    for (std::size_t index = all.size(); index-- > 0;) {
      if (!all[index].is_on(path)) continue;
      const std::size_t moment = moment_of(index, path);
      for (const std::string_view name : needed) lifetimes[name].needed_after.set(moment);
      for (const std::string_view name : all[index].written) {
        lifetimes[name].named.set(moment);
        needed.erase(name);
      }
      for (const std::string_view name : all[index].read) {
        lifetimes[name].named.set(moment);
        needed.insert(name);
      }
    }
    const auto first = std::ranges::find_if(
        all, [&](const Uses& uses) { return uses.is_on(path) && uses.stage->condition != Runs::always; });
    for (const std::string_view name : kept) {
      if (first != all.end() && !needed.contains(name))
        lifetimes[name].expires.set(moment_of(first - all.begin(), path));
    }
  }
  Moments refitting;
  for (std::size_t index = 0; index < all.size(); ++index) refitting.set(moment_of(index, Path::refit));
  for (const std::string_view name : list.carried) {
    lifetimes[name].needed_after |= refitting;
    lifetimes[name].expires &= ~refitting;
  }
  for (const std::string_view name : list.for_rebuilds) lifetimes[name].named &= ~refitting;
  check_resuming(all, lifetimes);
  return lifetimes;
}

}  // namespace starling::sim::detail
