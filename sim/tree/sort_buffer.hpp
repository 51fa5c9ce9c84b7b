// Where the particles wait while their keys are sorted. The drift writes them here, and the gather brings
// them back in their new order. So the arrays never swap roles, and every step is the same launches with the
// same arguments.
#pragma once

#include <numeric>

#include "sim/particles/field_table.hpp"
#include "sim/tree/keys.hpp"

namespace starling::sim::detail {

/// Above every other key, so that the sort leaves removed particles at the end.
inline constexpr Key removed_key = Key{1} << key_bits;

/// The fields that nearly every run has. It fills two memory sectors with no padding, so that gathering in
/// any order wastes nothing, and a store needs no load.
struct alignas(16) SortRecord {
  Vector3d position;
  Vector3d velocity;
  float mass;
  float last_acceleration;
  Index origin;
  std::uint16_t component;
  ParticleType type;
  Level level;

  STARLING_INLINE static SortRecord of(const ParticleArrays& particles, Index i) {
    return {particles.position[i], particles.velocity != nullptr ? particles.velocity[i] : Vector3d{},
            particles.mass[i],     particles.last_acceleration[i],
            particles.origin[i],   particles.component != nullptr ? particles.component[i] : std::uint16_t{0},
            particles.type[i],     particles.level[i]};
  }

  STARLING_INLINE void store(const ParticleArrays& particles, Index i) const {
    particles.position[i] = position;
    if (particles.velocity != nullptr) particles.velocity[i] = velocity;
    particles.mass[i] = mass;
    particles.last_acceleration[i] = last_acceleration;
    particles.origin[i] = origin;
    if (particles.component != nullptr) particles.component[i] = component;
    particles.type[i] = type;
    particles.level[i] = level;
  }
};

static_assert(sizeof(SortRecord) == 64 &&
                  sizeof(SortRecord) ==
                      std::accumulate(fields.begin(), fields.end(), std::size_t{0},
                                      [](std::size_t sum, const Field& field) {
                                        return sum + (field.life == Life::in_record ? field.bytes() : 0);
                                      }),
              "the record must hold exactly the fields that the table puts in it");

struct SortBuffer {
  Key* keys;
  SortRecord* records;
  ParticleArrays others;  ///< The lasting fields that are not in the record.
  bool has_others;

  STARLING_INLINE void put(const ParticleArrays& particles, Index i, const SortRecord& record,
                           Key key) const {
    keys[i] = record.type == removed_type ? removed_key : key;
    records[i] = record;
    if (has_others) copy_fields<Life::lasting>(particles, i, others, i, record.type);
  }

  STARLING_INLINE void gather(const ParticleArrays& particles, Index i, Index from) const {
    const SortRecord record = records[from];
    record.store(particles, i);
    if (has_others) copy_fields<Life::lasting>(others, from, particles, i, record.type);
  }
};

}  // namespace starling::sim::detail
