// Puts the particles in the order of their keys, and drops those that have been removed.
#pragma once

#include "primitives/sort/sort.hpp"
#include "sim/stages/stage.hpp"
#include "sim/tree/fine_keys.hpp"
#include "sim/tree/sort_buffer.hpp"

namespace starling::sim::detail {

struct FineKeyOfRecord {
  const RootCube* cube;
  const SortRecord* records;

  STARLING_INLINE Key operator()(Index particle) const {
    return cube->fine_key_of(records[particle].position);
  }
};

/// One thread's binary search for the first removed particle.
struct DropRemoved {
  const Key* sorted_keys;
  Population* population;

  STARLING_DEVICE void operator()(Index /*only*/) const {
    Index low = 0;
    for (Index high = population->owned; low < high;) {
      const Index middle = low + (high - low) / 2;
      if (sorted_keys[middle] == removed_key) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    population->owned = low;
  }
};

struct KeyInLine {
  const Key* keys;
  const Index* slots;

  STARLING_INLINE Key operator[](std::uint64_t place) const { return keys[slots[place]]; }
};

template <class Env>
class SpatialSort {
 public:
  SpatialSort(const Env& env, const RootCube* cube) : env_(env), cube_(cube) {}

  [[nodiscard]] const SortBuffer& buffer() const { return buffer_; }
  [[nodiscard]] Paths paths() const { return {sorted_keys_, uses_fine_keys_ ? fine_keys_.keys() : nullptr}; }
  [[nodiscard]] Key* sorted_keys() const { return sorted_keys_; }
  /// The order in which the sort meets the buffer's slots. Null if that is their own.
  [[nodiscard]] Index* line_up() const { return line_up_; }

  /// For a loan called "line-up".
  std::vector<Room> room_for_line_up(Index capacity) { return {room_for(line_up_, capacity)}; }

  /// From now on each sort also orders crowded particles.
  void use_fine_keys() { uses_fine_keys_ = true; }

  /// Declares that this stage puts every particle in the buffer, in a substep that rebuilds the tree.
  Stage& is_filled_by(Stage& stage, const ParticleArrays& particles) {
    buffer_ = {};
    std::vector<Room> rooms{room_for(buffer_.records, particles.most_owned)};
    for (const Field& field : fields) {
      if (field.life != Life::lasting || !particles.features.has(field.needs)) continue;
      buffer_.has_others = true;
      rooms.push_back({field.bytes() * particles.most_owned,
                       [this, &field](std::byte* memory) { field.point_at(buffer_.others, memory); }});
    }
    return stage.reads({sorted_fields})
        .borrows("keys", {room_for(buffer_.keys, particles.most_owned)})
        .borrows("sort buffer", std::move(rooms));
  }

  /// With other ranks there is a line-up, and room for the keys of their branches.
  void add_stages(StageList& list, const ParticleArrays& particles, Index branches) {
    const Index capacity = particles.most_owned;
    has_line_up_ = branches > 0;
    primitives::SizeQuery query;
    sort_keys(particles, env_.with(query));
    temporary_bytes_ = query.bytes();
    const Index fine = uses_fine_keys_ ? capacity : 0;

    list.for_rebuilds = {"keys", "sort buffer"};
    list.add("sort", &StageTimes::sort, [this](const ParticleArrays& p) { sort(p); })
        .runs(Runs::when_rebuilding)
        .reads({"keys", "sort buffer"})
        .reads(has_line_up_ ? ArrayNames{"line-up"} : ArrayNames{})
        .borrows("sorted keys", {room_for(sorted_keys_, capacity + branches), fine_keys_.room_for_keys(fine)})
        .borrows("order", {room_for(order_, capacity)})
        .borrows("sort temporaries", {room_for(temporaries_, temporary_bytes_)})
        .borrows("crowded particles", fine_keys_.room_for_work(fine));
    list.add("gather", &StageTimes::sort, [this](const ParticleArrays& p) { gather(p); })
        .runs(Runs::when_rebuilding)
        .reads({"sort buffer", "order"})
        .writes({sorted_fields})
        .is_safe_to_repeat();
  }

  void gather(const ParticleArrays& particles) const {
    env_.executor().for_each(particles.owned(), [particles, buffer = buffer_, order = order_]
                             STARLING_DEVICE(Index i) { buffer.gather(particles, i, order[i]); });
  }

 private:
  void sort_keys(const ParticleArrays& particles, const Env& env) const {
    const unsigned bits = particles.features.has(Feature::changing) ? key_bits + 1 : key_bits;
    const auto sort_from = [&](auto keys, auto slots) {
      primitives::sort_pairs(keys, slots, particles.owned(), sorted_keys_, order_, env,
                             primitives::SortOrder{0, bits});
    };
    has_line_up_ ? sort_from(KeyInLine{buffer_.keys, line_up_}, line_up_)
                 : sort_from(buffer_.keys, primitives::counting<Index>(0));
  }

  void sort(const ParticleArrays& particles) const {
    primitives::Storage storage(temporaries_, temporary_bytes_);
    sort_keys(particles, env_.with(storage));
    if (particles.features.has(Feature::changing))
      env_.executor().for_each(1, DropRemoved{sorted_keys_, particles.population});
    if (uses_fine_keys_) {
      fine_keys_.refine(sorted_keys_, order_, particles.owned(), FineKeyOfRecord{cube_, buffer_.records},
                        buffer_.keys, env_, storage);
    }
  }

  Env env_;
  const RootCube* cube_;
  SortBuffer buffer_{};
  Index* line_up_ = nullptr;
  Key* sorted_keys_ = nullptr;
  Index* order_ = nullptr;
  std::byte* temporaries_ = nullptr;
  std::size_t temporary_bytes_ = 0;
  FineKeys fine_keys_;
  bool has_line_up_ = false;
  bool uses_fine_keys_ = false;
};

}  // namespace starling::sim::detail
