#include "sim/run/transfer.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "sim/particles/columns.hpp"
#include "sim/particles/field_reader.hpp"
#include "sim/particles/slices.hpp"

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
  const std::uint64_t total = total_count(particles);
  state.population = {count, total, 0, total > 0 ? largest_id(particles) + 1 - total : 0, total - count};
  if (total > 0 && ids_count_up(particles))
    state.population.id_offset =
        fetch<std::uint64_t>(particles.ranks, particles.id, std::array{std::uint64_t{0}}).front();
  state.time = particles.time / units.time();
  state.step = particles.step;
  state.bounds = Box<double>::empty();
  for (const Vector3d& position : particles.position)
    state.bounds = Enclose{}(state.bounds, Box<double>::around(1 / units.length * position));
  state.bounds = particles.ranks.reduce(state.bounds, Enclose{});
  return state;
}

}  // namespace

BackendSetup setup_for(const Particles& particles, const Settings& settings, const InternalUnits& units,
                       Capacities room) {
  TypeSet types = types_in(particles);
  const std::uint64_t total = total_count(particles);
  const bool is_huge = total > most_short_origins;
  FeatureSet features = FeatureSet{}
                            .with(Feature::motion)
                            .with(Feature::gas, types[index_of(ParticleType::gas)])
                            .with(Feature::stored_ids, is_huge || !ids_count_up(particles))
                            .with(Feature::long_origins, is_huge);
  for (const Field& field : fields) {
    if (field.is_input && is_extra(field) && has_extra(particles, field.name))
      features = features.with(field.needs);
  }
  if (features.suited_to(settings).has(Feature::star_formation)) types.set(index_of(ParticleType::star));
  SystemScale scale{total, total_mass(particles) / units.mass};
  scale.find_bodies(std::span(particles.mass), units.mass, particles.ranks);
  return among(particles.ranks,
               {features.suited_to(settings), static_cast<Index>(particles.size()), scale, types, room});
}

BackendSetup among(const Communicator& ranks, BackendSetup setup) {
  if (ranks.is_alone()) return setup;
  // Room for other ranks' particles and leaves, and for an uneven share. Too little only costs time.
  setup.for_imports = setup.capacity / 6;
  setup.capacity += setup.capacity / 16 + 2 + setup.for_imports;
  setup.room.leaves += setup.room.leaves / 5;
  setup.ranks = ranks;
  return setup;
}

void upload_particles(const Particles& particles, const InternalUnits& units, Backend& backend) {
  const std::size_t count = particles.size();
  for (const Field& field : fields) {
    if (field.initial != 0)
      upload_field(field, count, backend, [&](std::size_t, int) { return field.initial; });
  }
  const std::uint64_t first = slices_of(particles).own().first;
  for (const char* const name : {"origin", "long_origin"})
    upload_field(field_named(name), count, backend, [&](std::size_t slot, int) { return first + slot; });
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
  const ParticleArrays& particles = backend.particles();
  const std::vector<Index> low = download_array(backend, particles.origin);
  const std::vector<double> masses =
      fetch(backend.ranks(), input_masses,
            particles.long_origin != nullptr ? download_array(backend, particles.long_origin)
                                             : std::vector<std::uint64_t>(low.begin(), low.end()));
  upload_field(field_named("exact_mass"), masses.size(), backend,
               [&](std::size_t slot, int) { return masses[slot] / units.mass; });
}

void fill_field(const Field& field, double value, Backend& backend) {
  upload_field(field, population_of(backend).owned, backend, [&](std::size_t, int) { return value; });
}

Population population_of(Backend& backend) {
  return downloaded(backend.memory(), backend.particles().population);
}

}  // namespace starling::sim::detail
