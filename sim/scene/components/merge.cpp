#include "sim/scene/components/merge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/math/hash.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/slices.hpp"

namespace starling::sim::detail {
namespace {

bool can_be_continued(const Particles& particles) {
  const Communicator& ranks = particles.ranks;
  // Equal IDs meet on one rank.
  std::vector<std::uint64_t> ids = Shuffle(ranks, particles.size(), [&](std::size_t i, const auto& send) {
                                     send(mixed(particles.id[i]) % ranks.size());
                                   }).carry<std::uint64_t>(particles.id);
  std::ranges::sort(ids);
  return !ranks.any(std::ranges::adjacent_find(ids) != ids.end()) &&
         largest_id(particles) <= UINT64_MAX - most_particles * ranks.size();
}

void number_components(std::vector<Component>& components, Scene& scene, bool are_samples) {
  std::uint64_t last = 0;
  std::string ranges;
  for (Component& component : components) {
    Particles& particles = component.content.particles;
    const bool keeps_own =
        &component == components.data() && component.model == nullptr && can_be_continued(particles);
    if (!keeps_own) {
      number_from(last + 1, particles);
    }
    last = std::max(largest_id(particles), are_samples && component.model != nullptr
                                               ? last + component.model->count(component.config.request)
                                               : 0);
    ranges += fmt::format("{}{} has {} to {}", ranges.empty() ? "" : ", ", component.label(),
                          particles.ranks.least(particles.size() > 0 ? std::ranges::min(particles.id) : last),
                          last);
  }
  scene.notes.push_back("of the IDs, " + ranges);
}

}  // namespace

void add_component(Particles more, Particles& all, const Settings& settings, bool keeps_components) {
  if (has_extra(more, "metallicity") || has_extra(all, "metallicity")) {
    for (Particles* const either : {&more, &all})
      either->extra["metallicity"].resize(either->size(), settings.cooling.metallicity);
  }
  std::vector<double>& tags = all.extra["component"];
  tags.resize(all.size());
  if (!keeps_components)
    more.extra["component"].assign(more.size(),
                                   all.ranks.largest(tags.empty() ? 0 : std::ranges::max(tags) + 1));
  const std::size_t before = all.size();
  append_particles(more, all);
  join_lists(all, {before, more.size()});
}

void merge_components(std::vector<Component> components, Scene& scene, bool are_samples) {
  if (components.size() > 1) {
    number_components(components, scene, are_samples);
  }
  scene.particles = std::move(components.front().content.particles);
  if (!components.front().name.empty()) {
    scene.particles.time = 0;
  }
  if (components.size() > 1) scene.particles.extra.erase("component");
  join_lists(scene.particles, {scene.particles.size()});
  for (std::size_t i = 1; i < components.size(); ++i) {
    add_component(std::move(components[i].content.particles), scene.particles, scene.settings);
  }
}

}  // namespace starling::sim::detail
