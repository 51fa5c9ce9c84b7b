#include "sim/particles/particle_store.hpp"

#include <algorithm>
#include <memory>

namespace starling::sim::detail {

template <class T, class Make>
T* ParticleStore::filled(Make make) {
  const auto host = std::make_unique_for_overwrite<T[]>(arrays_.size);
  T* items = host.get();
#pragma omp parallel for
  for (Index particle = 0; particle < arrays_.size; ++particle) items[particle] = make(particle);
  return storage_.allocate_copy<T>({items, arrays_.size});
}

template <class T, class Convert>
auto ParticleStore::in_input_order(const T* array, Convert convert) const {
  std::vector<T> stored(arrays_.size);
  std::vector<Index> origin(arrays_.size);
  std::vector<decltype(convert(T{}))> result(arrays_.size);
  if (arrays_.size == 0) return result;
  memory_->download(stored.data(), array, sizeof(T) * stored.size());
  memory_->download(origin.data(), arrays_.origin, sizeof(Index) * origin.size());
#pragma omp parallel for
  for (Index particle = 0; particle < arrays_.size; ++particle) {
    result[origin[particle]] = convert(stored[particle]);
  }
  return result;
}

ParticleStore::ParticleStore(primitives::Memory& memory, const Particles& particles,
                             const InternalUnits& units, Gate* gate)
    : memory_(&memory), units_(units), storage_(memory) {
  constants_.type = particles.type;
  constants_.id = particles.id;
  constants_.mass = particles.mass;

  arrays_.size = static_cast<Index>(particles.size());
  arrays_.gate = gate;
  arrays_.position = filled<Vector3d>([&](Index i) { return 1 / units.length * particles.position[i]; });
  arrays_.velocity = filled<Vector3d>([&](Index i) { return 1 / units.velocity * particles.velocity[i]; });
  arrays_.mass = filled<float>([&](Index i) { return static_cast<float>(particles.mass[i] / units.mass); });
  arrays_.type = filled<ParticleType>([&](Index i) { return particles.type[i]; });
  arrays_.origin = filled<Index>([](Index i) { return i; });
  arrays_.last_acceleration = filled<float>([](Index /*i*/) { return infinity; });
  arrays_.gravity = storage_.allocate_zeroed<StoredField>(arrays_.size);
  if (std::ranges::count(particles.type, ParticleType::gas) == 0) return;

  arrays_.gas = filled<GasState>([&](Index i) {
    const double energy = particles.type[i] == ParticleType::gas ? particles.internal_energy[i] : 0;
    return GasState{energy / units.specific_energy(), 0, {}};
  });
  arrays_.smoothing_length = storage_.allocate_zeroed<float>(arrays_.size);
  arrays_.density = storage_.allocate_zeroed<float>(arrays_.size);
  arrays_.expansion = storage_.allocate_zeroed<float>(arrays_.size);
  arrays_.signal_speed = storage_.allocate_zeroed<float>(arrays_.size);
  arrays_.gas_rates = storage_.allocate_zeroed<GasRates>(arrays_.size);
}

Particles ParticleStore::download() const {
  Particles particles = constants_;
  particles.position = in_input_order(arrays_.position, [&](Vector3d x) { return units_.length * x; });
  particles.velocity = in_input_order(arrays_.velocity, [&](Vector3d v) { return units_.velocity * v; });
  if (arrays_.gas == nullptr) return particles;

  particles.internal_energy =
      in_input_order(arrays_.gas, [&](const GasState& gas) { return units_.specific_energy() * gas.energy; });
  particles.smoothing_length =
      in_input_order(arrays_.smoothing_length, [&](float h) { return units_.length * h; });
  particles.density = in_input_order(arrays_.density, [&](float rho) { return units_.density() * rho; });
  return particles;
}

void ParticleStore::download_gravity(double constant, Particles& into) const {
  const double potential = constant * units_.mass / units_.length;
  into.potential =
      in_input_order(arrays_.gravity, [&](StoredField field) { return potential * field.potential; });
  into.acceleration = in_input_order(arrays_.gravity, [&](StoredField field) {
    return potential / units_.length * vector_cast<double>(field.acceleration);
  });
}

}  // namespace starling::sim::detail
