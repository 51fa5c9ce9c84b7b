// Runs several ranks on one device, one at a time, and projects a step on as many devices from each rank's
// time between rounds and each round's bytes.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>

#include "sim/ranks/thread_ranks.hpp"
#include "sim/run/crew.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"

namespace {

using namespace starling::sim;
using namespace starling::sim::detail;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// A rank's work up to a round, and its messages in it.
struct Turn {
  double seconds;
  double sent;
  double received;
};

struct Rota {
  std::mutex device;
  std::atomic<bool> takes_turns = false;
  std::vector<std::vector<Turn>> turns;  ///< Of each rank.
};

class RanksInTurn final : public Ranks {
 public:
  RanksInTurn(std::unique_ptr<Ranks> inner, Rota& rota)
      : Ranks(inner->rank(), inner->size(), inner->ranks_on_host()), inner_(std::move(inner)), rota_(rota) {}

  void abandon(const std::string& cause) override {
    turn_ = {};
    rota_.takes_turns = false;
    inner_->abandon(cause);
  }

  void deliver(const Round& round) override {
    Turn turn{seconds_since(began_), 0, 0};
    for (unsigned other = 0; other < size(); ++other) {
      turn.sent += other != rank() ? static_cast<double>(round.outgoing[other].size()) : 0;
      turn.received += other != rank() ? static_cast<double>(round.incoming[other].size()) : 0;
    }
    turn_ = {};
    inner_->deliver(round);
    if (rota_.takes_turns) turn_ = std::unique_lock(rota_.device);
    rota_.turns[rank()].push_back(turn);
    began_ = Clock::now();
  }

 private:
  std::unique_ptr<Ranks> inner_;
  Rota& rota_;
  std::unique_lock<std::mutex> turn_;
  Clock::time_point began_;
};

struct Options {
  std::string input;
  std::vector<std::string> overrides;
  std::uint64_t each = 1U << 20U;
  std::vector<std::string> overrides_of_all;
  unsigned ranks = 8;
  unsigned warm_up = 12;
  unsigned steps = 8;
};

Scene scene_of(const Options& options, std::uint64_t count, const std::vector<std::string>& more,
               const Communicator& ranks = {}) {
  std::vector<std::string> keys = options.overrides;
  keys.insert(keys.end(), more.begin(), more.end());
  keys.push_back(fmt::format("generate.count={}", count));
  return load_scene(options.input, keys, {.ranks = ranks});
}

/// In seconds a step. `bytes` becomes the memory in use.
double time_alone(const Scene& scene, Device device, const Options& options, double& bytes) {
  const double before = bytes_in_use(device);
  Simulation simulation(scene.particles, scene.settings, device);
  simulation.advance({.steps = options.warm_up});
  const Clock::time_point start = Clock::now();
  simulation.advance({.steps = options.steps});
  bytes = bytes_in_use(device) - before;
  return seconds_since(start) / options.steps;
}

void report(const Rota& rota, std::size_t first, std::size_t end, double steps, double of_share,
            double of_all) {
  std::vector<Turn> totals(rota.turns.size());
  double slowest = 0;
  double busiest = 0;
  for (std::size_t round = first; round < end; ++round) {
    Turn most{};
    for (std::size_t rank = 0; rank < totals.size(); ++rank) {
      const Turn& turn = rota.turns[rank][round];
      totals[rank] = {totals[rank].seconds + turn.seconds / steps, totals[rank].sent + turn.sent / steps, 0};
      most = {std::max(most.seconds, turn.seconds), std::max({most.sent, turn.sent, turn.received}), 0};
    }
    slowest += most.seconds / steps;
    busiest += most.sent / steps;
  }
  const double work =
      std::transform_reduce(totals.begin(), totals.end(), 0.0, std::plus{}, std::mem_fn(&Turn::seconds));
  const double rounds = static_cast<double>(end - first) / steps;
  fmt::print(
      "measured, a step: one rank {:.2f} ms for a share and {:.2f} ms for all; all ranks {:.2f} ms, {:.3f} "
      "times that\n",
      1e3 * of_share, 1e3 * of_all, 1e3 * work, work / of_all);
  fmt::print("  imbalance {:.1f}%; the most that a rank sends {:.1f} MB; {:.1f} rounds\n",
             100 * (std::ranges::max(totals, {}, &Turn::seconds).seconds *
                        static_cast<double>(totals.size()) / work -
                    1),
             std::ranges::max(totals, {}, &Turn::sent).sent / 1e6, rounds);
  constexpr double latency = 30e-6;
  for (const auto& [link, rate] : {std::pair{"NVLink, 300 GB/s", 300e9},
                                   {"InfiniBand, 25 GB/s", 25e9},
                                   {"through the host, 10 GB/s", 10e9}}) {
    const double step = slowest + rounds * latency + busiest / rate;
    fmt::print("projected, {}: {:.2f} ms, a weak scaling of {:.0f}%\n", link, 1e3 * step,
               100 * of_share / step);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Options options;
  bool lists_rounds = false;
  CLI::App app("Measures several ranks on one device, and projects their scaling.");
  app.add_option("input", options.input, "A scene")->required();
  app.add_option("--set", options.overrides, "key=value");
  app.add_option("--set-all", options.overrides_of_all, "The same, only for the particles of all ranks");
  app.add_option("--each", options.each, "Particles a rank");
  app.add_option("--ranks", options.ranks)->check(CLI::Range(2, 256));
  app.add_option("--warm-up", options.warm_up, "Steps in which the domains settle");
  app.add_option("--steps", options.steps)->check(CLI::PositiveNumber);
  app.add_flag("--rounds", lists_rounds, "Lists the rounds of the last step");
  CLI11_PARSE(app, argc, argv);

  const DeviceChoice choice = choose_device(std::nullopt);
  fmt::print("{}; {}, {} ranks of {}\n", choice.explanation, options.input, options.ranks, options.each);
  double bytes_alone = 0;
  const double of_share =
      time_alone(scene_of(options, options.each, {}), choice.device, options, bytes_alone);
  const std::uint64_t count = options.each * options.ranks;
  const double of_all =
      time_alone(scene_of(options, count, options.overrides_of_all), choice.device, options, bytes_alone);

  Rota rota;
  rota.turns.resize(options.ranks);
  std::vector<std::unique_ptr<Ranks>> ranks = make_thread_ranks(options.ranks);
  for (std::unique_ptr<Ranks>& rank : ranks) rank = std::make_unique<RanksInTurn>(std::move(rank), rota);
  std::size_t first = 0;
  std::size_t end = 0;
  std::vector<double> bytes(options.ranks);
  Crew(std::move(ranks)).each([&](const Communicator& own) {
    std::optional simulation = [&] {
      const Scene scene = scene_of(options, count, options.overrides_of_all, own);
      return Simulation(scene.particles, scene.settings, choice.device);
    }();
    // As in a batch run, each step ends with a round in which the ranks agree to go on.
    const auto advance = [&](unsigned steps) {
      simulation->advance({.steps = steps}, [&](const StepReport& /*report*/) { return !own.any(false); });
      return rota.turns[own.rank()].size();
    };
    rota.takes_turns = true;
    const std::size_t settled = advance(options.warm_up);
    const std::size_t timed = advance(options.steps);
    if (own.is_first()) std::tie(first, end) = std::pair{settled, timed};
    // A rank gives nothing back while it runs, so what it frees now is the most that it has held.
    std::ignore = own.in_turn(0, [&](int /*nothing*/) {
      const double before = bytes_in_use(choice.device);
      simulation.reset();
      bytes[own.rank()] = before - bytes_in_use(choice.device);
    });
    rota.takes_turns = false;
    std::ignore = own.any(false);
  });

  report(rota, first, end, options.steps, of_share, of_all);
  if (choice.device == Device::gpu)
    fmt::print("memory over an equal share of one rank's: {:.2f} on the largest, {:.2f} on average\n",
               std::ranges::max(bytes) * options.ranks / bytes_alone,
               std::reduce(bytes.begin(), bytes.end()) / bytes_alone);
  for (std::size_t round = end - (end - first) / options.steps; lists_rounds && round < end; ++round) {
    for (const std::vector<Turn>& turns : rota.turns) fmt::print("{:7.2f}", 1e3 * turns[round].seconds);
    fmt::print(" ms, then {:.3f} MB\n", rota.turns[0][round].sent / 1e6);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "scaling_bench: %s\n", error.what());
  return 1;
}
