// Carries entries of arrays from rank to rank: packs them, sends them in one round, and unpacks them.
#pragma once

#include <algorithm>
#include <numeric>

#include "primitives/memory/buffer.hpp"
#include "sim/courier/columns.hpp"
#include "sim/courier/growing.hpp"
#include "sim/execution/download.hpp"
#include "sim/execution/subset.hpp"
#include "sim/ranks/ranks.hpp"

namespace starling::sim::detail {

/// How many records each rank sends to each. All know the whole table.
class Traffic {
 public:
  Traffic() = default;

  /// count_of(from, to)
  template <class CountOf>
  Traffic(unsigned ranks, const CountOf& count_of) : ranks_(ranks), counts_(std::size_t{ranks} * ranks) {
    for (std::size_t i = 0; i < counts_.size(); ++i)
      counts_[i] = i / ranks != i % ranks ? count_of(i / ranks, i % ranks) : 0;
  }

  [[nodiscard]] Index count(unsigned from, unsigned to) const {
    return counts_[std::size_t{from} * ranks_ + to];
  }

  /// Records are in the order of the other end's rank. These count those before `to` and `from`.
  [[nodiscard]] Index first_sent(unsigned from, unsigned to) const {
    Index sum = 0;
    for (unsigned other = 0; other < to; ++other) sum += count(from, other);
    return sum;
  }
  [[nodiscard]] Index first_received(unsigned from, unsigned to) const {
    Index sum = 0;
    for (unsigned other = 0; other < from; ++other) sum += count(other, to);
    return sum;
  }

  [[nodiscard]] Index sent_by(unsigned rank) const { return first_sent(rank, ranks_); }
  [[nodiscard]] Index received_by(unsigned rank) const { return first_received(ranks_, rank); }

  [[nodiscard]] Index most() const {
    Index most = 0;
    for (unsigned rank = 0; rank < ranks_; ++rank) most = std::max({most, sent_by(rank), received_by(rank)});
    return most;
  }

  [[nodiscard]] Traffic reversed() const {
    return {ranks_, [&](unsigned sender, unsigned receiver) { return count(receiver, sender); }};
  }

 private:
  unsigned ranks_ = 0;
  std::vector<Index> counts_;
};

/// The entry of each record.
struct Entries {
  const Index* listed = nullptr;
  Index first = 0;  ///< Of consecutive ones, if there is no list.

  STARLING_INLINE Index operator[](Index record) const {
    return listed != nullptr ? listed[record] : first + record;
  }
};

struct Route {
  Traffic traffic;
  Entries from;
  Entries to;

  [[nodiscard]] Route reversed() const { return {traffic.reversed(), to, from}; }
};

/// The last two take whole words, and leave their outcome to no order.
enum class Transfer : std::uint8_t { pack, unpack, keep_least, keep_nonzero };

struct TransferWord {
  Transfer how;
  const RecordWord* words;
  Index width;
  Entries entries;
  std::uint32_t* message;

  STARLING_DEVICE void operator()(Index place) const {
    const RecordWord word = words[place % width];
    const Index entry = word.is_by_record ? place / width : entries[place / width];
    auto* const whole = reinterpret_cast<std::uint32_t*>(word.first) + entry;
    if (how == Transfer::pack) message[place] = word.load(entry);
    if (how == Transfer::unpack) word.store(entry, message[place]);
    if (how == Transfer::keep_least) simt::atomic_min(whole, message[place]);
    if (how == Transfer::keep_nonzero && message[place] != 0) simt::store_relaxed(whole, message[place]);
  }
};

template <class Env>
class Courier {
 public:
  /// Records that would pass `most_words` on any rank go in several rounds, a few words of each at a time.
  Courier(const Env& env, Ranks& ranks, Index most_words)
      : env_(env),
        ranks_(ranks),
        most_words_(most_words),
        words_(memory()),
        sent_(memory()),
        received_(memory()) {}

  [[nodiscard]] Ranks& ranks() const { return ranks_; }
  [[nodiscard]] primitives::Memory& memory() const { return env_.executor().memory(); }

  /// For messages in back-end memory.
  [[nodiscard]] Round new_round() const {
    Round round(ranks_.size());
    if (Env::cooperative) round.memory = &memory();
    return round;
  }

  void carry(const Route& route, const Columns& columns, Transfer arrival = Transfer::unpack) {
    const auto all = static_cast<Index>(columns.words().size());
    const Index most = route.traffic.most();
    if (most == 0 || all == 0) return;
    const RecordWord* const words = words_.upload(columns.words());
    const Index at_once = std::clamp<Index>(most_words_ / most, 1, all);
    for (Index first = 0; first < all; first += at_once)
      carry_words(route, words + first, std::min(at_once, all - first), arrival);
  }

 private:
  void carry_words(const Route& route, const RecordWord* words, Index width, Transfer arrival) {
    const Traffic& traffic = route.traffic;
    const unsigned own = ranks_.rank();
    const Index sent = width * traffic.sent_by(own);
    const Index received = width * traffic.received_by(own);
    std::span from(sent_.hold(sent), sent);
    std::span to(received_.hold(received), received);
    env_.executor().for_each(sent, TransferWord{Transfer::pack, words, width, route.from, from.data()});

    Round round = new_round();
    for (unsigned other = 0; other < ranks_.size(); ++other) {
      const Index out = width * traffic.count(own, other);
      const Index in = width * traffic.count(other, own);
      round.outgoing[other] = std::as_bytes(std::exchange(from, from.subspan(out)).first(out));
      round.incoming[other] = std::as_writable_bytes(std::exchange(to, to.subspan(in)).first(in));
    }
    ranks_.exchange(round);
    env_.executor().for_each(received, TransferWord{arrival, words, width, route.to, received_.data()});
  }

  Env env_;
  Ranks& ranks_;
  Index most_words_;
  Growing<RecordWord> words_;
  Growing<std::uint32_t> sent_;
  Growing<std::uint32_t> received_;
};

}  // namespace starling::sim::detail
