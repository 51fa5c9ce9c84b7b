#include "sim/step/saving.hpp"

#include <algorithm>
#include <functional>
#include <type_traits>

#include "sim/particles/huge_pages.hpp"

namespace starling::sim::detail {
namespace {

// Checkpoints hold these as bytes, so a change to one needs a new format and a migration.
static_assert(sizeof(StoredField) == 16 && sizeof(ExternalField<float>) == 20 && sizeof(GasRates) == 16 &&
              sizeof(GasFlow) == 16 && sizeof(GasTension) == 8 && sizeof(GasStep) == 8);

/// What the next step and the report need. Every step begins with a new tree and a new plan.
template <class Visit>
void for_each_saved_number(StepState& state, const Visit& visit) {
  const auto visit_vector = [&](const std::string& name, Vector3d& vector) {
    visit(name + ".x", vector.x);
    visit(name + ".y", vector.y);
    visit(name + ".z", vector.z);
  };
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
  visit("longest_step", totals.longest_step);
  visit("strongest", totals.strongest);
  visit("widest", totals.widest);
  visit("lacking_neighbours", totals.lacking_neighbours);
  visit("slowest", totals.slowest);
}

template <class T>
std::vector<T> copy_of(const SavedState& saved, const std::string& name) {
  const std::span<const T> stored = saved.array<T>(name);
  std::vector<T> values;
  reserve_huge_pages(values, stored.size());
  values.assign(stored.begin(), stored.end());
  return values;
}

template <class T, class Convert = std::identity>
auto in_input_order(const SavedState& saved, const std::string& name, Convert convert = {}) {
  const std::span<const T> stored = saved.array<T>(name);
  const std::span<const Index> origin = saved.array<Index>("origin");
  std::vector<std::decay_t<decltype(convert(T{}))>> result;
  reserve_huge_pages(result, stored.size());
  result.resize(stored.size());
#pragma omp parallel for
  for (std::size_t i = 0; i < stored.size(); ++i) result[origin[i]] = convert(stored[i]);
  return result;
}

void unpack_gas(const SavedState& saved, Particles& into) {
  const InternalUnits units = units_of(saved);
  into.type = in_input_order<ParticleType>(saved, "type");
  into.internal_energy = in_input_order<double>(saved, "gas_energy");
  into.smoothing_length =
      in_input_order<float>(saved, "gas_smoothing_length", [&](float h) { return units.length * h; });
  into.density =
      in_input_order<float>(saved, "gas_density", [&](float rho) { return units.density() * rho; });
  const std::vector<float> mass = in_input_order<float>(saved, "mass");
  for (std::size_t i = 0; i < into.size(); ++i) {
    if (into.type[i] == ParticleType::gas) {
      into.internal_energy[i] = units.specific_energy() * std::max(into.internal_energy[i], 0.0);
      if (mass[i] == 0) into.mass[i] = 0;
      continue;
    }
    if (into.type[i] == ParticleType::sink) into.mass[i] = units.mass * into.internal_energy[i];
    into.internal_energy[i] = into.smoothing_length[i] = into.density[i] = 0;
  }
}

}  // namespace

SavedState save_state(Backend& backend, StepState latest, const InternalUnits& units,
                      const Settings& settings) {
  SavedState saved;
  for (const auto& [name, bytes] : backend.carried_arrays()) {
    if (bytes.empty()) continue;
    const auto mailbox = backend.memory().idle_mailbox(bytes.size());
    mailbox->request(bytes.data());
    saved.arrays[name] = {mailbox, {static_cast<const std::byte*>(mailbox->wait()), bytes.size()}};
  }
  const std::shared_ptr<const Particles> constants = backend.particles().constants();
  saved.arrays["input_type"] = {constants, std::as_bytes(std::span(constants->type))};
  saved.arrays["input_id"] = {constants, std::as_bytes(std::span(constants->id))};
  saved.arrays["input_mass"] = {constants, std::as_bytes(std::span(constants->mass))};

  saved.numbers = {{"unit.length", {units.length}},
                   {"unit.mass", {units.mass}},
                   {"unit.velocity", {units.velocity}},
                   {"sinks_swallow", {settings.sinks.radius > 0 ? 1.0 : 0.0}}};
  for_each_saved_number(latest, [&](const std::string& name, auto value) {
    saved.numbers[name] = {static_cast<double>(value)};
  });
  return saved;
}

InternalUnits units_of(const SavedState& saved) {
  return {saved.number("unit.length"), saved.number("unit.mass"), saved.number("unit.velocity")};
}

Particles input_like(const SavedState& saved) {
  if (std::ranges::any_of(saved.array<Index>("origin"),
                          [&, size = saved.size()](Index place) { return place >= size; })) {
    throw std::runtime_error("the saved order of the particles is damaged");
  }
  Particles particles = unpack_particles(saved);
  particles.type = copy_of<ParticleType>(saved, "input_type");
  particles.mass = copy_of<double>(saved, "input_mass");
  return particles;
}

StepState restore_state(const SavedState& saved, Backend& backend) {
  for (const auto& [name, room] : backend.carried_arrays()) {
    if (room.empty()) continue;
    const std::span<const std::byte> bytes = saved.bytes_of(name);
    if (bytes.size() != room.size()) throw std::runtime_error("the saved " + name + " has the wrong size");
    backend.memory().upload(room.data(), bytes.data(), bytes.size());
  }
  StepState state{};
  state.is_complete = true;
  state.totals = Totals::none();
  for_each_saved_number(
      state, [&]<class T>(const std::string& name, T& value) { value = static_cast<T>(saved.number(name)); });
  backend.memory().upload(backend.state(), &state, sizeof(state));
  return state;
}

Particles unpack_particles(const SavedState& saved) {
  const InternalUnits units = units_of(saved);
  Particles particles;
  particles.time = saved.number("time") * units.time();
  particles.step = static_cast<std::uint64_t>(saved.number("step"));
  if (saved.size() == 0) return particles;
  particles.type = copy_of<ParticleType>(saved, "input_type");
  particles.id = copy_of<std::uint64_t>(saved, "input_id");
  particles.mass = copy_of<double>(saved, "input_mass");
  particles.position =
      in_input_order<Vector3d>(saved, "position", [&](Vector3d x) { return units.length * x; });
  particles.velocity =
      in_input_order<Vector3d>(saved, "velocity", [&](Vector3d v) { return units.velocity * v; });
  if (saved.arrays.contains("gas_energy")) unpack_gas(saved, particles);
  return particles;
}

void unpack_gravity(const SavedState& saved, double constant, Particles& into) {
  if (saved.size() == 0) return;
  const InternalUnits units = units_of(saved);
  const double potential = constant * units.mass / units.length;
  into.potential = in_input_order<StoredField>(
      saved, "gravity", [&](StoredField field) { return potential * field.potential; });
  into.acceleration = in_input_order<StoredField>(saved, "gravity", [&](StoredField field) {
    return potential / units.length * vector_cast<double>(field.acceleration);
  });
}

void remove_swallowed(const SavedState& saved, Particles& particles) {
  if (saved.number("sinks_swallow") == 0) return;
  std::vector<bool> is_kept(particles.size());
  for (std::size_t i = 0; i < particles.size(); ++i)
    is_kept[i] = particles.type[i] != ParticleType::gas || particles.mass[i] > 0;
  const auto compact = [&](auto& field) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < field.size(); ++i) {
      if (is_kept[i]) field[kept++] = field[i];
    }
    field.resize(kept);
  };
  [&](auto&... fields) { (compact(fields), ...); }(
      particles.type, particles.id, particles.mass, particles.position, particles.velocity,
      particles.internal_energy, particles.density, particles.smoothing_length, particles.acceleration,
      particles.potential);
}

}  // namespace starling::sim::detail

starling::sim::Particles starling::sim::SavedState::particles() const {
  Particles unpacked = detail::unpack_particles(*this);
  detail::remove_swallowed(*this, unpacked);
  return unpacked;
}
