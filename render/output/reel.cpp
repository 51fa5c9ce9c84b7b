#include "render/output/reel.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/scene/loading.hpp"
#include "sim/simulation.hpp"

namespace starling::render {
namespace {

/// The place among `later` of each ID, or none at all if they are the same list. IDs that repeat pair in
/// order.
std::vector<Index> places_among(const std::vector<std::uint64_t>& ids,
                                const std::vector<std::uint64_t>& later) {
  if (ids == later) return {};
  const auto order_of = [](const std::vector<std::uint64_t>& list) {
    std::vector<Index> order(list.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index i) { return list[i]; });
    return order;
  };
  const std::vector<Index> later_order = order_of(later);
  std::vector<Index> places(ids.size(), ~Index{0});
  auto next = later_order.begin();
  for (const Index i : order_of(ids)) {
    while (next != later_order.end() && later[*next] < ids[i]) ++next;
    if (next != later_order.end() && later[*next] == ids[i]) places[i] = *next++;
  }
  return places;
}

}  // namespace

Reel::Reel(std::vector<std::filesystem::path> snapshots, std::vector<sim::detail::Assignment> keys,
           sim::Device device, Moments moments)
    : snapshots_(std::move(snapshots)), keys_(std::move(keys)), device_(device), moments_(moments) {}

sim::Scene Reel::scene_at(std::size_t snapshot) const {
  sim::LoadOptions options = sim::LoadOptions::fitting(device_);
  options.only_to_show = true;
  return sim::detail::load_scene_with(snapshots_.at(snapshot).string(), keys_, options);
}

Reel::Still Reel::load(std::size_t snapshot) const {
  sim::Scene scene = scene_at(snapshot);
  scene.settings.sinks = {};
  scene.settings.gravity.accuracy = 1e-2;
  if (moments_ == Moments::snapshots || !scene.why_it_cannot_run.empty())
    scene.settings.gravity.method = sim::GravityMethod::none;
  const sim::Simulation at_rest(scene.particles, scene.settings, device_);
  const std::shared_ptr<ParticleCopy> copy = make_particle_copy(device_);
  return {{static_cast<double>(snapshot), at_rest.report().time, scene.redshift(),
           sim::count_by_type(scene.particles), copy->hold(at_rest.view()), copy},
          std::move(scene.particles.id)};
}

const std::shared_future<Reel::Still>& Reel::order(std::size_t snapshot) {
  std::shared_future<Still>& still = stills_[snapshot];
  if (!still.valid()) still = std::async(std::launch::async, [this, snapshot] { return load(snapshot); });
  return still;
}

Reel::Moment Reel::move_to(double place) {
  place = std::clamp(place, 0.0, last_place());
  before_ = static_cast<std::size_t>(place);
  if (paired_ != before_) paired_.reset();
  std::erase_if(stills_,
                [&](const auto& still) { return still.first < before_ || still.first > before_ + 2; });
  const Still& first = order(before_).get();
  const double share = place - static_cast<double>(before_);
  if (share == 0) return first.moment;

  const Still& second = order(before_ + 1).get();
  if (before_ + 2 < snapshots_.size()) order(before_ + 2);
  if (!between_) between_ = make_particle_copy(device_);
  Moment moment = first.moment;
  const std::optional<double>& later_redshift = second.moment.redshift;
  const bool is_comoving = moment.redshift && later_redshift;
  if (!paired_) {
    between_->pair(
        {moment.particles, second.moment.particles, is_comoving ? 0 : second.moment.time - moment.time},
        places_among(first.ids, second.ids));
    paired_ = before_;
  }
  moment.place = place;
  moment.time = std::lerp(moment.time, second.moment.time, share);
  if (is_comoving)
    moment.redshift = 1 / std::lerp(1 / (1 + *moment.redshift), 1 / (1 + *later_redshift), share) - 1;
  moment.particles = between_->hold_between(share);
  return moment;
}

bool Reel::goes_backwards() {
  return before_ + 1 < snapshots_.size() &&
         order(before_ + 1).get().moment.time < order(before_).get().moment.time;
}

Reel::Moment Reel::move_on_to_time(double time) {
  for (std::size_t snapshot = before_; snapshot + 1 < snapshots_.size(); ++snapshot) {
    const double start = order(snapshot).get().moment.time;
    const double end = order(snapshot + 1).get().moment.time;
    const double share = (time - start) / (end - start);  // The run may have gone backwards.
    if (start == end ? time < end : share < 1)
      return move_to(static_cast<double>(snapshot) + (share > 0 ? share : 0));
    stills_.erase(snapshot);
    paired_.reset();
  }
  return move_to(last_place());
}

}  // namespace starling::render
