#include "sim/scene/replay/playback.hpp"

#include <algorithm>
#include <chrono>

#include "sim/particles/allocate.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/slices.hpp"
#include "sim/particles/types.hpp"
#include "sim/run/check_input.hpp"
#include "sim/scene/components/merge.hpp"
#include "sim/scene/loading.hpp"
#include "sim/scene/scene.hpp"

namespace starling::sim {
namespace {

/// For what all ranks refuse at once, before anything has changed.
template <class Work>
auto refusing(const Work& work) {
  try {
    return work();
  } catch (const std::runtime_error& fault) {
    throw Playback::Refusal(fault.what());
  }
}

}  // namespace

Playback::Playback(const Particles& particles, const Settings& settings, std::span<const Change> changes,
                   Device device)
    : simulation_(std::make_unique<Simulation>(particles, settings, device)),
      pending_(changes.begin(), changes.end()) {
  apply_due_changes();
}

Playback::Playback(const detail::SavedState& saved, const Settings& settings, std::span<const Change> changes,
                   Device device)
    : simulation_(std::make_unique<Simulation>(saved, settings, device)) {
  const auto first = std::ranges::upper_bound(changes, simulation_->report().step, {}, &Change::step);
  applied_.assign(changes.begin(), first);
  pending_.assign(first, changes.end());
}

void Playback::advance(const Limit& limit, const StepListener& listener,
                       const detail::SubstepListener& on_substep) {
  const auto step = [&] { return simulation_->report().step; };
  const std::uint64_t last_step = step() + std::min(limit.steps, ~step());
  bool goes_on = true;
  auto stepped_at = std::chrono::steady_clock::now();
  do {
    const std::uint64_t stop = pending_.empty() ? last_step : std::min(last_step, pending_.front().step);
    simulation_->advance(
        {limit.time, stop - step()},
        [&](const StepReport& report) {
          goes_on = (!listener || listener(report)) && goes_on;
          stepped_at = std::chrono::steady_clock::now();
          return goes_on;
        },
        [&](double time) {
          // A short step is worth waiting for: its end has a report, and the run stays the one that was asked
          // for.
          constexpr std::chrono::milliseconds patience(500);
          goes_on = (!on_substep || on_substep(time)) && goes_on;
          return goes_on || simulation_->processors().ranks.of_first(
                                std::chrono::steady_clock::now() - stepped_at < patience);
        });
    apply_due_changes();
  } while (goes_on && step() < last_step &&
           simulation_->settings().time.is_before(simulation_->report().time, limit.time));
}

void Playback::end_paused_step() {
  simulation_->end_paused_step();
  apply_due_changes();
}

void Playback::apply(Change change) {
  change.step = simulation_->report().step;
  SceneConfig config;
  config.settings = simulation_->settings();
  if (!change.add.empty()) {
    std::vector keys = change.keys;
    keys.push_back({"units.G", std::vector{config.settings.gravity.constant}, change.add});
    Scene added = refusing([&] {
      return detail::load_scene_with(
          change.add, keys,
          {.ranks = simulation_->processors().ranks, .device = simulation_->processors().device});
    });
    if (detail::find_assignment(keys, "sinks.radius") != nullptr)
      config.settings.sinks.radius = added.settings.sinks.radius;
    add(std::move(added), config.settings, {});
  } else {
    refusing([&] {
      assign(change.keys, config);
      detail::check_input(config.settings);
    });
    change.restart ? restart(simulation_->snapshot(), config.settings)
                   : simulation_->configure(config.settings);
  }
  applied_.push_back(std::move(change));
}

void Playback::add(Scene added, Settings settings, Keeps keeps) {
  Particles particles = simulation_->snapshot();
  refusing([&] {
    require_room_for(particles.ranks.sum(particles.size() + added.particles.size()), particles.ranks);
  });
  const PerType<std::uint64_t> before = count_by_type(particles);
  const PerType<std::uint64_t> joining = count_by_type(added.particles);
  for (std::size_t type = 0; type < particle_types; ++type) {
    if (before[type] == 0 && joining[type] > 0)
      settings.gravity.softening[type] = added.settings.gravity.softening[type];
  }
  if (!keeps.ids) detail::number_from(detail::largest_id(particles) + 1, added.particles);
  detail::drop_results(particles);
  detail::add_component(std::move(added.particles), particles, settings, keeps.components);
  restart(particles, settings);
}

void Playback::restart(const Particles& particles, const Settings& settings) {
  refusing([&] {
    detail::check_input(particles);
    detail::check_input(settings);
    detail::check_together(particles, settings);
  });
  const Device device = simulation_->processors().device;
  simulation_.reset();  // so that two never share the memory
  simulation_ = std::make_unique<Simulation>(particles, settings, device);
  if (callback_) simulation_->set_callback(callback_);
}

void Playback::set_callback(std::function<void(const detail::ActiveParticles&)> callback) {
  simulation_->set_callback(callback);
  callback_ = std::move(callback);
}

void Playback::drop_changes_until(std::uint64_t step) {
  std::erase_if(pending_, [&](const Change& change) { return change.step <= step; });
}

void Playback::apply_due_changes() {
  for (; !pending_.empty() && pending_.front().step <= simulation_->report().step; pending_.pop_front())
    apply(pending_.front());
}

}  // namespace starling::sim
