#include "sim/particles/particle_set.hpp"

namespace starling::sim::detail {
namespace {

std::size_t room_needed(const Field& field, const ParticleArrays& arrays) {
  return arrays.features.has(field.needs) ? in_whole_units(field.bytes() * arrays.capacity) : 0;
}

}  // namespace

ParticleSet::ParticleSet(primitives::Memory& memory, FeatureSet features, Index capacity,
                         Population* population, Gate* gate) {
  arrays_.features = features;
  arrays_.capacity = arrays_.most_owned = capacity;
  arrays_.population = population;
  arrays_.gate = gate;

  std::size_t bytes = 0;
  for (const Field& field : fields) bytes += room_needed(field, arrays_);
  block_ = {memory, bytes};
  block_.clear();

  std::byte* next = block_.data();
  for (const Field& field : fields) {
    if (features.has(field.needs)) field.point_at(arrays_, next);
    next += room_needed(field, arrays_);
  }
}

std::span<std::byte> ParticleSet::room_of(const Field& field) const {
  return {field.array_in(arrays_), room_needed(field, arrays_)};
}

}  // namespace starling::sim::detail
