#include "sim/particles/slices.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "sim/particles/columns.hpp"

namespace starling::sim::detail {

double total_mass(const Particles& particles) {
  return particles.ranks.in_turn(
      0.0, [&](double& sum) { sum = std::accumulate(particles.mass.begin(), particles.mass.end(), sum); });
}

Box<double> bounds_of(const Particles& particles) {
  Box<double> bounds = Box<double>::empty();
  for (const Vector3d& position : particles.position)
    bounds = Enclose{}(bounds, Box<double>::around(position));
  return particles.ranks.reduce(bounds, Enclose{});
}

std::uint64_t largest_id(const Particles& particles) {
  return particles.ranks.largest(particles.id.empty() ? 0 : std::ranges::max(particles.id));
}

bool ids_count_up(const Particles& particles) {
  const std::vector<std::uint64_t>& ids = particles.id;
  const std::uint64_t first = slices_of(particles).own().first;
  const std::vector<std::uint64_t> offsets =
      particles.ranks.joined(ids.empty() ? ids : std::vector{ids.front() - first});
  const auto skips = [](std::uint64_t id, std::uint64_t next) { return next != id + 1; };
  return !particles.ranks.any(std::ranges::adjacent_find(ids, skips) != ids.end() ||
                              std::ranges::adjacent_find(offsets, std::not_equal_to{}) != offsets.end());
}

void number_from(std::uint64_t first_id, Particles& particles) {
  std::iota(particles.id.begin(), particles.id.end(), first_id + slices_of(particles).own().first);
}

void carry_particles(const Shuffle& shuffle, Particles& particles) {
  const std::size_t size = particles.size();
  const Communicator& ranks = particles.ranks;
  for (const Field& field : fields) {
    const std::string name(field.name);
    if (!is_extra(field)) continue;
    if (ranks.any(size > 0 && particles.extra[name].size() == size)) {
      particles.extra[name].resize(size);
    } else {
      particles.extra.erase(name);
    }
  }
  for_each_column(particles, [&]<class T>(const Field& /*field*/, std::vector<T>& column) {
    if (!ranks.any(!column.empty())) return;
    column.resize(size);
    column = shuffle.carry<T>(column);
  });
}

void join_lists(Particles& particles, const std::vector<std::size_t>& sizes) {
  const Communicator& ranks = particles.ranks;
  if (ranks.is_alone()) return;
  const Slices now = slices_of(particles);
  const Slices even = ranks.even_slices(now.total());
  if (sizes.size() == 1 && now.bounds == even.bounds) return;
  std::vector<std::uint64_t> places;
  places.reserve(particles.size());
  std::uint64_t total = 0;
  for (const std::size_t size : sizes) {
    const Slices list = ranks.slices_with(size);
    for (std::uint64_t place = list.own().first; place < list.own().end; ++place)
      places.push_back(total + place);
    total += list.total();
  }
  const Shuffle shuffle = Shuffle::to_places(ranks, places, even);
  places = shuffle.carry<std::uint64_t>(places);
  carry_particles(shuffle, particles);
  for_each_column(particles, [&]<class T>(const Field& /*field*/, std::vector<T>& column) {
    std::vector<T> ordered(column.size());
    for (std::size_t i = 0; i < column.size(); ++i) ordered[places[i] - even.own().first] = column[i];
    column = std::move(ordered);
  });
}

void order_by_type(Particles& particles) {
  if (particles.ranks.is_alone() && std::ranges::is_sorted(particles.type)) return;
  std::vector<std::size_t> sizes(particle_types);
  for (const ParticleType type : particles.type) ++sizes[static_cast<std::size_t>(type)];
  const std::vector<ParticleType> types = particles.type;
  for_each_column(particles, [&]<class T>(const Field& /*field*/, std::vector<T>& column) {
    std::vector<std::size_t> next(particle_types);
    std::exclusive_scan(sizes.begin(), sizes.end(), next.begin(), std::size_t{0});
    std::vector<T> ordered(column.size());
    for (std::size_t i = 0; i < column.size(); ++i)
      ordered[next[static_cast<std::size_t>(types[i])]++] = column[i];
    column = std::move(ordered);
  });
  join_lists(particles, sizes);
}

/// Such doubles rise with their bits, so bisecting those takes at most 63 sums.
double kth_least(std::vector<double> own, std::uint64_t k, const Communicator& ranks) {
  std::ranges::sort(own);
  std::uint64_t low = 0;
  for (auto high = std::bit_cast<std::uint64_t>(ranks.largest(own.empty() ? 0 : own.back())); low < high;) {
    const std::uint64_t middle = std::midpoint(low, high);
    const auto below = static_cast<std::uint64_t>(
        std::ranges::upper_bound(own, std::bit_cast<double>(middle)) - own.begin());
    ranks.sum(below) < k ? low = middle + 1 : high = middle;
  }
  return std::bit_cast<double>(low);
}

std::set<std::uint64_t> labels_in(const Particles& particles, const std::string& name) {
  std::set<std::uint64_t> own;
  if (const auto column = particles.extra.find(name); column != particles.extra.end()) {
    for (const double label : column->second) own.insert(static_cast<std::uint64_t>(label));
  }
  const std::vector<std::uint64_t> all = particles.ranks.joined(std::vector(own.begin(), own.end()));
  return {all.begin(), all.end()};
}

}  // namespace starling::sim::detail
