#include "sim/run/transfer.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "sim/particles/columns.hpp"
#include "sim/particles/field_reader.hpp"

namespace starling::sim::detail {
namespace {

/// Fills the first `count` slots with value_of(slot, column).
template <class ValueOf>
void upload_field(const Field& field, std::size_t count, Backend& backend, const ValueOf& value_of) {
  std::byte* const array = field.array_in(backend.particles());
  if (array == nullptr || count == 0) return;
  with_element(field.element, [&]<class Number>(Number /*type*/) {
    const int columns = field.columns;
    const auto host = std::make_unique_for_overwrite<Number[]>(count * columns);
    Number* const numbers = host.get();
#pragma omp parallel for
    for (std::size_t slot = 0; slot < count; ++slot) {
      for (int column = 0; column < columns; ++column)
        numbers[slot * columns + column] = static_cast<Number>(value_of(slot, column));
    }
    backend.memory().upload(array, numbers, count * field.bytes());
  });
}

StepState initial_state(const Particles& particles, const InternalUnits& units) {
  const auto count = static_cast<Index>(particles.size());
  StepState state{};
  state.population = {count, count, 0, count > 0 ? std::ranges::max(particles.id) + 1 - count : 0};
  if (count > 0 && counts_up(particles.id)) state.population.id_offset = particles.id.front();
  state.time = particles.time / units.time();
  state.step = particles.step;
  state.bounds = Box<double>::empty();
  for (const Vector3d& position : particles.position)
    state.bounds = Enclose{}(state.bounds, Box<double>::around(1 / units.length * position));
  return state;
}

}  // namespace

BackendSetup setup_for(const Particles& particles, const Settings& settings, const InternalUnits& units,
                       Capacities room) {
  const TypeSet types = types_in(particles);
  FeatureSet features = FeatureSet{}
                            .with(Feature::motion)
                            .with(Feature::gas, types[index_of(ParticleType::gas)])
                            .with(Feature::stored_ids, !counts_up(particles.id));
  for_each_column(particles, [&](const Field& field, const auto& column) {
    if (field.is_input && is_extra(field) && !column.empty()) features = features.with(field.needs);
  });
  const auto count = static_cast<Index>(particles.size());
  const double mass = std::accumulate(particles.mass.begin(), particles.mass.end(), 0.0) / units.mass;
  SystemScale scale{count, mass};
  scale.find_bodies(std::span(particles.mass), units.mass);
  return {features.suited_to(settings), count, scale, types, room};
}

void upload_particles(const Particles& particles, const InternalUnits& units, Backend& backend) {
  const std::size_t count = particles.size();
  for (const Field& field : fields) {
    if (field.initial != 0)
      upload_field(field, count, backend, [&](std::size_t, int) { return field.initial; });
  }
  upload_field(field_named("origin"), count, backend, [](std::size_t slot, int) { return slot; });
  for_each_column(particles, [&]<class T>(const Field& field, const std::vector<T>& column) {
    if (!field.is_input || column.empty()) return;
    const double per_unit = 1 / unit_of(field, units);
    upload_field(field, count, backend, [&](std::size_t i, [[maybe_unused]] int axis) {
      if constexpr (std::is_same_v<T, Vector3d>) {
        return per_unit * (axis == 0 ? column[i].x : axis == 1 ? column[i].y : column[i].z);
      } else if constexpr (std::is_same_v<T, double>) {
        return includes(field.carriers, particles.type[i]) ? per_unit * column[i] : 0;
      } else {
        return column[i];
      }
    });
  });
  const StepState state = initial_state(particles, units);
  backend.memory().upload(backend.state(), &state, sizeof(state));
}

void upload_exact_masses(std::span<const double> input_masses, const InternalUnits& units, Backend& backend) {
  const std::vector<Index> origin = download_array(backend, backend.particles().origin);
  upload_field(field_named("exact_mass"), origin.size(), backend,
               [&](std::size_t slot, int) { return input_masses[origin[slot]] / units.mass; });
}

Population population_of(Backend& backend) {
  return downloaded(backend.memory(), backend.particles().population);
}

}  // namespace starling::sim::detail
