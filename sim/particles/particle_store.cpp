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
T* ParticleStore::filled(Make make) {
  const auto host = std::make_unique_for_overwrite<T[]>(arrays_.size);
  T* items = host.get();
#pragma omp parallel for
  for (Index particle = 0; particle < arrays_.size; ++particle) items[particle] = make(particle);
  T* stored = within_carried_.allocate<T>(arrays_.size);
  if (arrays_.size > 0) memory_->upload(stored, items, sizeof(T) * arrays_.size);
  return stored;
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

  std::vector<GasState> gas(arrays_.size);
  for (Index i = 0; i < arrays_.size; ++i) {
    if (particles.type[i] == ParticleType::gas)
      gas[i].energy = particles.internal_energy[i] / units.specific_energy();
  }
  arrays_.gas = storage_.allocate_copy<GasState>(gas);
  arrays_.smoothing_length = storage_.allocate_zeroed<float>(arrays_.size);
  arrays_.density = storage_.allocate_zeroed<float>(arrays_.size);
  arrays_.expansion = storage_.allocate_zeroed<float>(arrays_.size);
  arrays_.signal_speed = storage_.allocate_zeroed<float>(arrays_.size);
  arrays_.gas_rates = storage_.allocate_zeroed<GasRates>(arrays_.size);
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
