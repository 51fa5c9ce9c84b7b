#include "sim/particles/particle_store.hpp"

#include <algorithm>
#include <functional>
#include <memory>

namespace starling::sim::detail {
namespace {

/// Exactly the room for one array of each type.
template <class... T>
std::span<std::byte> room_for(simt::Arena& storage, std::size_t size) {
  constexpr std::size_t unit = BorrowedArena::alignment;
  const std::size_t bytes = (... + (simt::divide_up(sizeof(T) * size, unit) * unit));
  return {storage.allocate<std::byte>(bytes), bytes};
}

}  // namespace

template <class T, class Make>
void ParticleStore::upload(T* array, Make make) {
  const auto host = std::make_unique_for_overwrite<T[]>(arrays_.size);
  T* items = host.get();
#pragma omp parallel for
  for (Index particle = 0; particle < arrays_.size; ++particle) items[particle] = make(particle);
  if (arrays_.size > 0) memory_->upload(array, items, sizeof(T) * arrays_.size);
}

template <class T, class Make>
T* ParticleStore::filled(Make make) {
  T* stored = within_carried_.allocate<T>(arrays_.size);
  upload(stored, make);
  return stored;
}

template <class T, class Convert>
auto ParticleStore::in_input_order(const T* array, Convert convert) const {
  std::vector<T> stored(arrays_.size);
  std::vector<Index> origin(arrays_.size);
  std::vector<std::decay_t<decltype(convert(T{}))>> result(arrays_.size);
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
    : memory_(&memory),
      units_(units),
      storage_(memory),
      carried_(
          room_for<Vector3d, Vector3d, float, ParticleType, Level, Index, float>(storage_, particles.size())),
      within_carried_(memory, carried_) {
  constants_.type = particles.type;
  constants_.id = particles.id;
  constants_.mass = particles.mass;

  arrays_.size = static_cast<Index>(particles.size());
  arrays_.gate = gate;
  arrays_.position = filled<Vector3d>([&](Index i) { return 1 / units.length * particles.position[i]; });
  arrays_.velocity = filled<Vector3d>([&](Index i) { return 1 / units.velocity * particles.velocity[i]; });
  arrays_.mass = filled<float>([&](Index i) { return static_cast<float>(particles.mass[i] / units.mass); });
  arrays_.type = filled<ParticleType>([&](Index i) { return particles.type[i]; });
  arrays_.level = filled<Level>([](Index /*i*/) { return Level{0}; });
  arrays_.origin = filled<Index>([](Index i) { return i; });
  arrays_.last_acceleration = filled<float>([](Index /*i*/) { return infinity; });
  arrays_.gravity = storage_.allocate_zeroed<StoredField>(arrays_.size);
  if (std::ranges::count(particles.type, ParticleType::gas) == 0) return;

  arrays_.gas =
      GasFields::from([&]<class T>(T*& array) { array = storage_.allocate_zeroed<T>(arrays_.size); });
  upload(arrays_.gas.step, [](Index /*i*/) { return GasStep{infinity, 0, false}; });
  upload(arrays_.gas.energy, [&](Index i) {
    return particles.type[i] == ParticleType::gas ? particles.internal_energy[i] / units.specific_energy()
                                                  : particles.mass[i] / units.mass;
  });
}

std::array<bool, particle_types> ParticleStore::types_present() const {
  std::array<bool, particle_types> is_present{};
  for (const ParticleType type : constants_.type) is_present[static_cast<std::size_t>(type)] = true;
  return is_present;
}

Particles ParticleStore::download() const {
  Particles particles = constants_;
  particles.position = in_input_order(arrays_.position, [&](Vector3d x) { return units_.length * x; });
  particles.velocity = in_input_order(arrays_.velocity, [&](Vector3d v) { return units_.velocity * v; });
  if (arrays_.gas.is_present()) download_gas(particles);
  return particles;
}

void ParticleStore::download_gas(Particles& into) const {
  into.type = in_input_order(arrays_.type, std::identity{});
  into.internal_energy = in_input_order(arrays_.gas.energy, std::identity{});
  into.smoothing_length =
      in_input_order(arrays_.gas.smoothing_length, [&](float h) { return units_.length * h; });
  into.density = in_input_order(arrays_.gas.density, [&](float rho) { return units_.density() * rho; });
  const std::vector<float> mass = in_input_order(arrays_.mass, std::identity{});
  for (std::size_t i = 0; i < into.size(); ++i) {
    if (into.type[i] == ParticleType::gas) {
      into.internal_energy[i] = units_.specific_energy() * std::max(into.internal_energy[i], 0.0);
      if (mass[i] == 0) into.mass[i] = 0;
      continue;
    }
    if (into.type[i] == ParticleType::sink) into.mass[i] = units_.mass * into.internal_energy[i];
    into.internal_energy[i] = into.smoothing_length[i] = into.density[i] = 0;
  }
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
