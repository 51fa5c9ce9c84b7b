#include "sim/run/saving.hpp"

#include <algorithm>

#include "sim/host/halves.hpp"
#include "sim/run/transfer.hpp"

namespace starling::sim::detail {
namespace {

/// What the report needs, and the place of the next tree.
template <class Visit>
void for_each_saved_number(StepState& state, const Visit& visit) {
  const auto visit_vector = [&](const std::string& name, Vector3d& vector) {
    visit(name + ".x", vector.x);
    visit(name + ".y", vector.y);
    visit(name + ".z", vector.z);
  };
  visit("owned", state.population.owned);
  visit("numbered", state.population.numbered);
  visit("children_wanted", state.population.children_wanted);
  visit_halves("id_offset", state.population.id_offset, visit);
  visit("step", state.step);
  visit("time", state.time);
  visit("last_step", state.last_step);
  visit("floor_energy", state.floor_energy);
  visit("fastest", state.fastest);
  visit_vector("bounds.low", state.bounds.low);
  visit_vector("bounds.high", state.bounds.high);
  Totals& totals = state.totals;
  visit("kinetic", totals.kinetic);
  visit("potential", totals.potential);
  visit("thermal", totals.thermal);
  visit_vector("momentum", totals.momentum);
  visit_vector("angular_momentum", totals.angular_momentum);
  visit("strongest", state.strongest);
  visit("widest", totals.widest);
  visit("lacking_neighbours", totals.lacking_neighbours);
}

template <class Visit>
void for_each_account(Ledger& ledger, const Visit& visit) {
  for (const auto& [name, accounts] : {std::pair{"running", &ledger.running}, {"settled", &ledger.settled}}) {
    visit(name + std::string(".radiated"), accounts->radiated);
    visit(name + std::string(".supernova_energy"), accounts->supernova_energy);
    visit(name + std::string(".stars_formed"), accounts->stars_formed);
    visit(name + std::string(".star_formation_rate"), accounts->star_formation_rate);
  }
}

/// What the plan of the next substep needs. If that is within a step, it begins with a new tree.
template <class Visit>
void for_each_number_of_plan(StepState& state, const Visit& visit) {
  for (const auto& [name, particle] : {std::pair{"slowest", &state.slowest}, {"limiting", &state.limiting}}) {
    auto bound = static_cast<std::uint32_t>(particle->bound);
    visit(name + std::string(".bound"), bound);
    particle->bound = StepBound{bound};
    visit(name + std::string(".origin"), particle->origin);
    visit_halves(name + std::string(".id"), particle->id, visit);
  }
  for (int octave = 0; octave < StepCensus::octaves; ++octave)
    visit("census." + std::to_string(octave), state.census.in_octave[octave]);
  visit_halves("tick", state.clock.tick, visit);
  if (state.clock.is_between_steps()) return;

  visit_halves("all_drifted_to", state.clock.all_drifted_to, visit);
  visit("clock.start", state.clock.start);
  visit("clock.end", state.clock.end);
  visit("clock.length", state.clock.length);
  visit("rebuild.age", state.rebuild_rule.age);
  visit("rebuild.waste", state.rebuild_rule.waste);
  visit("substeps", state.work.substeps);
  visit("rebuilds", state.work.rebuilds);
  visit("updates", state.work.updates);
  for (int level = 0; level <= Timeline::last_level; ++level)
    visit("on_level." + std::to_string(level), state.levels.on_level[level]);
  for (std::size_t i = 0; i < timers.size(); ++i)
    visit("nanoseconds." + std::string(timers[i].name), state.stage_clock.nanoseconds[i]);
}

/// Kernels and `unpack_particles` use these as indices.
void check_indices(const SavedState& saved) {
  const double numbered = saved.number("numbered");
  const auto masses = static_cast<double>(saved.ranks.sum(saved.input_masses.as<double>().size()));
  const bool has_masses = saved.arrays.contains("exact_mass") || masses == numbered;
  saved.ranks.agree_on([&] {
    if (saved.size() == 0) return;
    const std::uint64_t last = saved.arrays.contains("long_origin")
                                   ? std::ranges::max(saved.array<std::uint64_t>("long_origin"))
                                   : std::ranges::max(saved.array<Index>("origin"));
    if (!has_masses || static_cast<double>(last) >= numbered ||
        std::ranges::max(saved.array<ParticleType>("type")) > removed_type)
      throw std::runtime_error("the saved order or types of the particles are damaged");
  });
}

}  // namespace

SavedState save_state(Backend& backend, StepState latest, const BackendSetup& setup,
                      const InternalUnits& units) {
  SavedState saved;
  saved.ranks = setup.ranks;
  latest.population.children_wanted = saved.ranks.largest(latest.population.children_wanted);
  const ParticleArrays& particles = backend.particles();
  for (const Field& field : fields) {
    if (field.array_in(particles) == nullptr || particles.capacity == 0) continue;
    // Pinned memory is used again only for a copy of the same size, so the spare slots come too.
    const auto mailbox = backend.memory().idle_mailbox(field.bytes() * particles.capacity);
    mailbox->request(field.array_in(particles));
    saved.arrays[std::string(field.name)] = {
        mailbox, {static_cast<const std::byte*>(mailbox->wait()), field.bytes() * latest.population.owned}};
  }

  const auto save = [&](const std::string& name, auto value) {
    saved.numbers[name] = {static_cast<double>(value)};
  };
  save("unit.length", units.length);
  save("unit.mass", units.mass);
  save("unit.velocity", units.velocity);
  if (units.scale_factor > 0) {
    save("unit.scale_factor", units.scale_factor);
    save("unit.gamma", units.gamma);
  }
  save("input.particles", setup.scale.particles);
  save("input.mass", setup.scale.mass);
  save("input.types", setup.types.to_ulong());
  save("input.body_mass", setup.scale.body_mass);
  save("input.has_heavy_bodies", setup.scale.has_heavy_bodies);
  if (units.scale_factor > 0) save("input.has_mixed_masses", setup.scale.has_mixed_masses);
  for_each_saved_number(latest, save);
  for_each_number_of_plan(latest, save);
  for_each_account(latest.ledger, save);
  return saved;
}

bool has_plan(const SavedState& saved) { return saved.numbers.contains("tick.low"); }

BackendSetup setup_for(const SavedState& saved, const Settings& settings, Capacities room) {
  check_indices(saved);
  FeatureSet features = FeatureSet{}.with(Feature::motion);
  for (const auto& [name, array] : saved.arrays) features = features.with(field_named(name).needs);
  SystemScale scale{static_cast<std::uint64_t>(saved.number("input.particles")), saved.number("input.mass")};
  if (has_plan(saved)) {
    scale.body_mass = saved.number("input.body_mass");
    scale.has_heavy_bodies = saved.number("input.has_heavy_bodies") != 0;
    scale.has_mixed_masses =
        saved.numbers.contains("input.has_mixed_masses") && saved.number("input.has_mixed_masses") != 0;
  } else {
    scale.find_bodies(saved.size() > 0 ? saved.array<float>("mass") : std::span<const float>(), 1,
                      saved.ranks);
  }
  BackendSetup setup =
      among(saved.ranks, {features.suited_to(settings), static_cast<Index>(saved.size()), scale,
                          TypeSet(static_cast<std::uint64_t>(saved.number("input.types"))), room});
  setup.may_fly = !saved.numbers.contains("clock.start");
  return setup;
}

StepState restore_state(const SavedState& saved, Backend& backend) {
  for (const Field& field : fields) {
    std::byte* const array = field.array_in(backend.particles());
    // A field that the release which saved the state did not have yet starts as zero.
    const bool is_newer = field.life != Life::in_record && !saved.arrays.contains(field.name);
    if (array == nullptr || is_newer || saved.size() == 0) continue;
    const std::span<const std::byte> bytes = saved.bytes_of(field.name, field.bytes());
    backend.memory().upload(array, bytes.data(), bytes.size());
  }
  StepState state{};
  state.is_complete = true;
  state.totals = Totals::none();
  const auto restore = [&]<class T>(const std::string& name, T& value) {
    // A timer that is newer than the saved state starts as zero.
    if (!name.starts_with("nanoseconds.") || saved.numbers.contains(name))
      value = static_cast<T>(saved.number(name));
  };
  for_each_saved_number(state, restore);
  if (has_plan(saved)) for_each_number_of_plan(state, restore);
  if (saved.numbers.contains("running.radiated")) for_each_account(state.ledger, restore);
  state.population.elsewhere = saved.ranks.sum(saved.size()) - saved.size();
  backend.memory().upload(backend.state(), &state, sizeof(state));
  return state;
}

}  // namespace starling::sim::detail
