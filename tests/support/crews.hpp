// Ranks as threads, whose messages are delayed by a seed.
#pragma once

#include <gtest/gtest.h>
#include <omp.h>

#include <random>
#include <thread>

#include "sim/particles/columns.hpp"
#include "sim/particles/slices.hpp"
#include "sim/ranks/thread_ranks.hpp"
#include "sim/run/crew.hpp"

namespace starling::tests {

using sim::detail::Communicator;
using sim::detail::Crew;
using sim::detail::Ranks;

/// The delays also reach the clocks that place the cuts, so the domains wander.
class LateRanks final : public Ranks {
 public:
  LateRanks(std::unique_ptr<Ranks> inner, std::uint64_t seed, std::uint64_t failing_round)
      : Ranks(inner->rank(), inner->size(), inner->ranks_on_host()),
        inner_(std::move(inner)),
        random_(seed + rank()),
        rounds_left_(failing_round) {}

  void abandon(const std::string& cause) override { inner_->abandon(cause); }

  void deliver(const sim::detail::Round& round) override {
    if (rounds_left_-- == 0) throw std::runtime_error("a lost link");
    if (random_() % 16 == 0) std::this_thread::sleep_for(std::chrono::microseconds(random_() % 300));
    inner_->deliver(round);
  }

 private:
  std::unique_ptr<Ranks> inner_;
  std::mt19937_64 random_;
  std::uint64_t rounds_left_;
};

struct RankFault {
  unsigned rank = 0;
  std::uint64_t round = ~std::uint64_t{0};
};

inline void on_ranks(unsigned size, const Crew::Work& work, RankFault fault = {}) {
  std::vector<std::unique_ptr<Ranks>> ranks = sim::detail::make_thread_ranks(size);
  for (unsigned rank = 0; rank < size; ++rank)
    ranks[rank] = std::make_unique<LateRanks>(std::move(ranks[rank]), size,
                                              rank == fault.rank ? fault.round : RankFault{}.round);
  const auto prepare = [](const Communicator& own) {
    if (!own.is_first()) omp_set_num_threads(1);
  };
  Crew(std::move(ranks), prepare).each([&](const Communicator& own) {
    SCOPED_TRACE("rank " + std::to_string(own.rank()) + " of " + std::to_string(size));
    work(own);
  });
}

inline sim::Particles stretch_of(sim::Particles particles, const sim::detail::Stretch& own) {
  sim::detail::for_each_column(
      particles, [&]<class T>(const sim::detail::Field& /*field*/, std::vector<T>& column) {
        if (!column.empty()) column = std::vector<T>(column.data() + own.first, column.data() + own.end);
      });
  return particles;
}

inline sim::Particles slice_of(const sim::Particles& all, const Communicator& ranks) {
  sim::Particles slice = stretch_of(all, ranks.even_slices(all.size()).own());
  slice.ranks = ranks;
  return slice;
}

/// The ranks' slices, one after another, must have the bits of `all`.
inline void expect_slice_of(const sim::Particles& all, const sim::Particles& slice) {
  const sim::detail::Slices slices = sim::detail::slices_of(slice);
  ASSERT_EQ(slices.total(), all.size());
  EXPECT_EQ(slice.time, all.time);
  const auto bytes_by_field = [](const sim::Particles& particles) {
    std::map<std::string_view, std::string> bytes;
    sim::detail::for_each_column(particles, [&](const sim::detail::Field& field, const auto& column) {
      if (!column.empty())
        bytes[field.name].assign(reinterpret_cast<const char*>(column.data()),
                                 std::span(column).size_bytes());
    });
    return bytes;
  };
  auto found = bytes_by_field(slice);
  for (const auto& [name, bytes] : bytes_by_field(stretch_of(all, slices.own()))) {
    EXPECT_TRUE(found[name] == bytes) << name;
    found.erase(name);
  }
  EXPECT_TRUE(found.empty()) << found.begin()->first;
}

}  // namespace starling::tests
