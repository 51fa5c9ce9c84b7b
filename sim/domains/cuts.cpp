#include "sim/domains/cuts.hpp"

#include <algorithm>
#include <array>

namespace starling::sim::detail {
namespace {

constexpr double most_over_share = 1.25;

Load mean_of(std::span<const Load> loads) {
  double seconds = 0;
  double particles = 0;
  for (const Load& load : loads) {
    seconds += load.seconds;
    particles += load.particles;
  }
  const auto ranks = static_cast<double>(loads.size());
  return {seconds / ranks, static_cast<Index>(std::ceil(particles / ranks))};
}

/// The work of each of a rank's particles, over that of all.
double weight_of(const Load& load, const Load& mean) {
  constexpr double heaviest = 8;
  // One slow step must not move many particles, since no rank gives memory back.
  constexpr double largest_change = 1.05;
  if (mean.seconds <= 0 || load.particles == 0) return 1;
  const double work = std::clamp(load.seconds / mean.seconds, 1 / largest_change, largest_change);
  return std::clamp(work * mean.particles / load.particles, largest_change / most_over_share, heaviest);
}

/// The key from `low` to `high` that begins the largest cell. Domains then have the fewest faces.
Key roundest_between(Key low, Key high) {
  if (low == high || low == 0) return low;
  const unsigned dropped = key_bits - 1 - shared_bits(low - 1, high);
  return high >> dropped << dropped;
}

}  // namespace

bool is_lopsided(std::span<const Load> loads) {
  constexpr double tolerated = 1.03;
  const Load mean = mean_of(loads);
  return std::ranges::any_of(loads, [&](const Load& load) {
    return load.particles > tolerated * most_over_share * mean.particles ||
           load.seconds > tolerated * mean.seconds;
  });
}

std::vector<Key> even_cuts(std::span<const Load> loads, std::span<const Key> samples) {
  struct Sample {
    Key key;
    double weight;
  };
  const Load mean = mean_of(loads);
  std::vector<Sample> sorted;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const Load& load = loads[i / key_samples];
    if (load.particles > 0 && samples[i] != removed_key)
      sorted.push_back({samples[i], load.particles * weight_of(load, mean)});
  }
  std::ranges::sort(sorted, {}, &Sample::key);
  double total = 0;
  for (Sample& sample : sorted) sample.weight = total += sample.weight;

  std::vector<Key> cuts(loads.size() + 1, 0);
  const auto key_at = [&](double rank) {
    const double before = total * rank / static_cast<double>(loads.size());
    return std::ranges::lower_bound(sorted, before, {}, &Sample::weight)->key;
  };
  constexpr double leeway = 0.005;  // of a domain
  for (std::size_t rank = 1; rank < loads.size() && !sorted.empty(); ++rank)
    cuts[rank] = roundest_between(key_at(static_cast<double>(rank) - leeway),
                                  key_at(static_cast<double>(rank) + leeway));
  cuts.back() = removed_key;
  return cuts;
}

std::vector<Key> cuts_between_leaves(std::span<const Key> cuts, std::span<const Index> counts) {
  const auto ranks = static_cast<unsigned>(cuts.size() - 1);
  std::vector<Key> moved(cuts.begin(), cuts.end());
  for (unsigned cut = 1; cut < ranks; ++cut) {
    std::array<Index, KeysNearCuts::depths> parting{};
    for (unsigned domain = 0; domain < ranks; ++domain) {
      const bool is_below = domain < cut;
      const unsigned deepest = shared_bits(cuts[cut], cuts[is_below ? domain + 1 : domain]);
      for (unsigned depth = 0; depth <= key_bits; ++depth)
        parting[std::min(depth, deepest)] += counts[KeysNearCuts::place(domain, is_below, depth)];
    }
    // The leaf is the largest cell around the cut that is not too full.
    unsigned leaf_depth = key_bits + 1;
    for (Index inside = 0; leaf_depth > 0 && (inside += parting[leaf_depth - 1]) <= leaf_size;) --leaf_depth;
    const unsigned dropped = key_bits - std::min(leaf_depth, key_bits);
    moved[cut] = cuts[cut] >> dropped << dropped;
  }
  return moved;
}

}  // namespace starling::sim::detail
