#include "sim/particles/particle_store.hpp"

#include <algorithm>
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

ParticleStore::ParticleStore(primitives::Memory& memory, const Particles& particles,
                             const InternalUnits& units, Gate* gate)
    : memory_(&memory),
      storage_(memory),
      carried_(
          room_for<Vector3d, Vector3d, float, ParticleType, Level, Index, float>(storage_, particles.size())),
      within_carried_(memory, carried_) {
  constants_->type = particles.type;
  constants_->id = particles.id;
  constants_->mass = particles.mass;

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
  for (const ParticleType type : constants_->type) is_present[static_cast<std::size_t>(type)] = true;
  return is_present;
}

CarriedArrays ParticleStore::carried_arrays() const {
  const auto bytes = [&](auto* array) {
    return std::as_writable_bytes(std::span(array, array != nullptr ? arrays_.size : 0));
  };
  const GasFields& gas = arrays_.gas;
  return {{"position", bytes(arrays_.position)},
          {"velocity", bytes(arrays_.velocity)},
          {"mass", bytes(arrays_.mass)},
          {"type", bytes(arrays_.type)},
          {"level", bytes(arrays_.level)},
          {"origin", bytes(arrays_.origin)},
          {"last_acceleration", bytes(arrays_.last_acceleration)},
          {"gravity", bytes(arrays_.gravity)},
          {"gas_energy", bytes(gas.energy)},
          {"gas_smoothing_length", bytes(gas.smoothing_length)},
          {"gas_density", bytes(gas.density)},
          {"gas_rates", bytes(gas.rates)},
          {"gas_flow", bytes(gas.flow)},
          {"gas_tension", bytes(gas.tension)},
          {"gas_step", bytes(gas.step)}};
}

}  // namespace starling::sim::detail
