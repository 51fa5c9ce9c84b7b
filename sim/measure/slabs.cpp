#include "sim/measure/slabs.hpp"

namespace starling::sim::detail {

Slabs::Slabs(const Particles& particles, const PeriodicBox& box, const Box<double>& bounds)
    : particles_(particles),
      box_(box),
      start_(bounds.low.x),
      thickness_((bounds.high.x - bounds.low.x) / layers),
      slabs_(particles.ranks.even_slices(total_count(particles))) {
  std::vector<std::uint64_t> up_to(layers);
  for (const Vector3d& position : particles.position) ++up_to[layer_of(position)];
  up_to = particles.ranks.sums(std::move(up_to));
  std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
  for (std::uint64_t& bound : slabs_.bounds) bound = std::ranges::upper_bound(up_to, bound) - up_to.begin();
}

Shuffle Slabs::fetch_within(double margin) const {
  const std::vector<double> margins = particles_.ranks.gather(margin);
  std::vector<std::vector<unsigned>> takers(layers);
  for (unsigned rank = 0; rank < margins.size(); ++rank) {
    for (std::size_t layer = 0; layer < layers && slabs_.bounds[rank] < slabs_.bounds[rank + 1]; ++layer) {
      // Two points may lie a layer closer than their layers' middles.
      if (distance_of(layer, rank) <= margins[rank] + 2 * thickness_) takers[layer].push_back(rank);
    }
  }
  return {particles_.ranks, particles_.size(), [&](std::size_t i, const auto& send) {
            std::ranges::for_each(takers[layer_of(particles_.position[i])], send);
          }};
}

double Slabs::margin_for(const Vector3d& point, double radius) const {
  return std::min(distance_of(layer_of(point), slabs_.rank) + radius, layers * thickness_);
}

std::size_t Slabs::layer_of(const Vector3d& point) const {
  return static_cast<std::size_t>(
      std::clamp((box_.wrapped(point).x - start_) / thickness_, 0.0, layers - 1.0));
}

double Slabs::distance_of(std::size_t layer, unsigned rank) const {
  const auto below = static_cast<double>(slabs_.bounds[rank]) - static_cast<double>(layer);
  const auto above = static_cast<double>(layer + 1) - static_cast<double>(slabs_.bounds[rank + 1]);
  const double around = box_.period.x > 0 ? layers + std::min(below, above) : layers;
  return thickness_ * std::clamp(std::max(below, above), 0.0, around);
}

}  // namespace starling::sim::detail
