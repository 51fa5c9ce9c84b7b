// Ranks as threads, whose messages are delayed by a seed.
#pragma once

#include <omp.h>

#include <random>

#include "sim/ranks/thread_ranks.hpp"
#include "sim/run/crew_backend.hpp"
#include "tests/sim/engines.hpp"

namespace starling::tests {

using sim::detail::Crew;
using sim::detail::Ranks;

/// The delays also reach the clocks that place the cuts, so the domains wander.
class LateRanks final : public Ranks {
 public:
  LateRanks(std::unique_ptr<Ranks> inner, std::uint64_t seed, std::uint64_t failing_round)
      : Ranks(inner->rank(), inner->size()),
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

/// With the checks on.
template <class Start>
Driver start_on_ranks(Engine engine, unsigned size, const Start& start, const Settings& settings,
                      RankFault fault = {}) {
  std::vector<std::unique_ptr<Ranks>> ranks = sim::detail::make_thread_ranks(size);
  for (unsigned rank = 0; rank < size; ++rank)
    ranks[rank] = std::make_unique<LateRanks>(std::move(ranks[rank]), size,
                                              rank == fault.rank ? fault.round : RankFault{}.round);
  const auto make_checked = [engine](sim::Device /*device*/, sim::detail::BackendSetup setup) {
    setup.checks = sim::detail::Checks::on;
    return backends_on(engine).solver(setup);
  };
  const auto crew = std::make_shared<Crew>(
      std::move(ranks), [](unsigned /*rank*/) { omp_set_num_threads(1); }, make_checked);
  return {start, settings,
          [&](const sim::detail::BackendSetup& setup) {
            return make_crew_backend(crew, sim::Device::cpu, setup);
          },
          Capacities::usual_for(start.size()), 1};
}

}  // namespace starling::tests
