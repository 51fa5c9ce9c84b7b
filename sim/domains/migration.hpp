// Before each sort, settles the cuts and sends the particles in the sort buffer to their owners.
//
// The sort is stable, so it must meet them in the order that a single rank would have: those from lower
// ranks, those that stayed, and those from higher ranks.
#pragma once

#include "primitives/compact/select.hpp"
#include "sim/courier/courier.hpp"
#include "sim/domains/cuts.hpp"
#include "sim/domains/setback.hpp"
#include "sim/tree/spatial_sort.hpp"

namespace starling::sim::detail {

struct HasKeyIn {
  const Key* keys;
  KeyRange range;
  bool is_wanted;

  STARLING_INLINE bool operator()(Index slot) const { return range.holds(keys[slot]) == is_wanted; }
};

/// Neighbours mostly go to one rank, so a batch takes few atomics.
struct CountByOwner {
  static constexpr Index batch = 32;

  const Key* keys;
  const Index* slots;
  Index size;
  const Key* cuts;
  unsigned ranks;
  Index* counts;

  STARLING_DEVICE void operator()(Index number) const {
    unsigned owner = 0;
    Index run = 0;
    for (Index place = number * batch; place < minimum((number + 1) * batch, size); ++place) {
      const Key key = keys[slots[place]];
      if (key == removed_key) continue;
      const unsigned next = owner_of(key, cuts, ranks);
      if (next != owner && run > 0) simt::atomic_add(&counts[owner], run);
      run = next == owner ? run + 1 : 1;
      owner = next;
    }
    simt::atomic_add(&counts[owner], run);
  }
};

/// This rank's stretch of the global order.
struct Holding {
  KeyRange keys;
  std::uint64_t before;
  Index particles;
  std::uint64_t of_all;
};

template <class Env>
class Migration {
 public:
  Migration(const Env& env, Courier<Env>& courier, SpatialSort<Env>& sort, const RootCube* cube,
            const Gate& gate, Setback& setback)
      : env_(env),
        courier_(courier),
        sort_(sort),
        cube_(cube),
        gate_(gate),
        setback_(setback),
        device_cuts_(memory()),
        samples_(memory()),
        counts_(memory()) {}

  [[nodiscard]] const Holding& holding() const { return holding_; }

  /// The next cuts follow this.
  void count_work(double seconds) { seconds_ += seconds; }

  void add_stage(StageList& list, const ParticleArrays& particles) {
    const Index capacity = particles.most_owned;
    list.add("migrate", &StageTimes::sort, [this](const ParticleArrays& p) { migrate(p); })
        .runs(Runs::when_rebuilding)
        .changes({"keys", "sort buffer"})
        .borrows("line-up", sort_.room_for_line_up(capacity))
        .borrows("migrants",
                 {room_for(vacated_, capacity), room_for(leavers_, capacity), room_for(arrivals_, capacity)})
        .needs_other_ranks();
  }

  void migrate(const ParticleArrays& particles) {
    Ranks& ranks = courier_.ranks();
    const unsigned own = ranks.rank();
    Population population = downloaded(memory(), particles.population);
    const Index before = population.owned;
    const std::vector<Key> cuts = settle_cuts(before, gate_.first_active_level == 0);
    holding_.keys = {cuts[own], cuts[own + 1]};

    // Removed particles leave too, but for nowhere.
    select({nullptr, simt::Count<Index>(before)}, holding_.keys, false, vacated_);
    const Index vacant = downloaded(memory(), counts_.data());
    std::vector<Index> row = count_by_owner(vacant, cuts);
    row[own] = before - vacant;
    row.push_back(particles.most_owned);
    const std::vector<Index> table = ranks.gather_rows(row);
    const auto entry = [&](unsigned from, unsigned to) { return table[from * row.size() + to]; };
    const Traffic traffic(ranks.size(), entry);

    holding_.before = population.elsewhere = 0;
    for (unsigned rank = 0; rank < ranks.size(); ++rank) {
      const Index after = entry(rank, rank) + traffic.received_by(rank);
      if (after > entry(rank, ranks.size())) setback_.is_short = true;
      if (rank == own) population.owned = after;
      population.elsewhere += rank != own ? after : 0;
      holding_.before += rank < own ? after : 0;
    }
    holding_.particles = setback_.owned = population.owned;
    holding_.of_all = population.everywhere();
    if (setback_.is_short) return;

    for (unsigned rank = 0; rank < ranks.size(); ++rank) {
      if (traffic.count(own, rank) > 0)
        select({vacated_, simt::Count<Index>(vacant)}, {cuts[rank], cuts[rank + 1]}, true,
               leavers_ + traffic.first_sent(own, rank));
    }
    line_up(before, vacant, traffic);
    courier_.carry({traffic, {leavers_}, {arrivals_}}, columns_of(sort_.buffer()));
    env_.executor().for_each(1, [population, stored = particles.population]
                             STARLING_DEVICE(Index /*only*/) { *stored = population; });
  }

  /// Arrivals take the vacant slots first.
  void line_up(Index before, Index vacant, const Traffic& traffic) {
    const unsigned own = courier_.ranks().rank();
    const Index from_below = traffic.first_received(own, own);
    Index* const slots = sort_.line_up();
    select({nullptr, simt::Count<Index>(before)}, holding_.keys, true, slots + from_below);
    env_.executor().for_each(traffic.received_by(own), [=, vacated = vacated_,
                                                        arrivals = arrivals_] STARLING_DEVICE(Index record) {
      arrivals[record] = record < vacant ? vacated[record] : before + record - vacant;
      slots[record < from_below ? record : record + before - vacant] = arrivals[record];
    });
  }

  [[nodiscard]] std::vector<Index> count_by_owner(Index vacant, const std::vector<Key>& cuts) {
    const unsigned ranks = courier_.ranks().size();
    memory().clear(counts_.hold(ranks), ranks * sizeof(Index));
    env_.executor().for_each(simt::divide_up(vacant, CountByOwner::batch),
                             CountByOwner{sort_.buffer().keys, vacated_, vacant, device_cuts_.upload(cuts),
                                          ranks, counts_.data()});
    return downloaded(memory(), counts_.data(), ranks);
  }

  [[nodiscard]] std::vector<Key> sample_keys(Index particles) {
    env_.executor().for_each(key_samples, [particles, samples = samples_.hold(key_samples),
                                           keys = sort_.buffer().keys] STARLING_DEVICE(Index k) {
      samples[k] = particles > 0
                       ? keys[(2 * std::uint64_t{k} + 1) * particles / (2 * std::uint64_t{key_samples})]
                       : removed_key;
    });
    return downloaded(memory(), samples_.data(), key_samples);
  }

 private:
  [[nodiscard]] primitives::Memory& memory() const { return courier_.memory(); }

  static Columns columns_of(const SortBuffer& buffer) {
    Columns columns(buffer.keys, buffer.records);
    for (const Field& field : fields) columns.add_field(field, buffer.others);
    return columns;
  }

  /// The number goes to the first of the counts.
  void select(const Subset& slots, KeyRange range, bool is_wanted, Index* selected) {
    primitives::select_if(slots, slots.count, selected,
                          primitives::stored(counts_.hold(1), slots.count.capacity()),
                          HasKeyIn{sort_.buffer().keys, range, is_wanted}, env_);
  }

  /// Only a whole step shows how the work is spread.
  std::vector<Key> settle_cuts(Index particles, bool ends_step) {
    Ranks& ranks = courier_.ranks();
    const std::vector<Load> loads = ranks.gather(Load{ends_step ? std::exchange(seconds_, 0) : 0, particles});
    const RootCube cube = downloaded(memory(), cube_);
    if (wanted_cuts_.empty() || cube != last_cube_ || is_lopsided(loads))
      wanted_cuts_ = even_cuts(loads, ranks.gather_rows(sample_keys(particles)));
    last_cube_ = cube;

    const std::size_t size = KeysNearCuts::place(ranks.size(), false, 0);
    memory().clear(counts_.hold(size), size * sizeof(Index));
    env_.executor().for_each(KeysNearCuts::batches_for(particles),
                             KeysNearCuts{sort_.buffer().keys, particles, device_cuts_.upload(wanted_cuts_),
                                          ranks.size(), counts_.data()});
    std::vector<Index> counts = downloaded(memory(), counts_.data(), size);
    std::vector<std::uint8_t> capped(size);
    for (std::size_t i = 0; i < size; ++i)
      capped[i] = static_cast<std::uint8_t>(std::min(std::exchange(counts[i], 0), leaf_size + 1));
    for (std::size_t i = 0; const std::uint8_t count : ranks.gather_rows(capped)) counts[i++ % size] += count;
    return cuts_between_leaves(wanted_cuts_, counts);
  }

  Env env_;
  Courier<Env>& courier_;
  SpatialSort<Env>& sort_;
  const RootCube* cube_;
  const Gate& gate_;  ///< The host's copy.
  Setback& setback_;

  double seconds_ = 0;
  RootCube last_cube_{};
  std::vector<Key> wanted_cuts_;
  Holding holding_{};

  Growing<Key> device_cuts_;
  Growing<Key> samples_;
  Growing<Index> counts_;
  Index* vacated_ = nullptr;
  Index* leavers_ = nullptr;  ///< By their new owner.
  Index* arrivals_ = nullptr;
};

}  // namespace starling::sim::detail
