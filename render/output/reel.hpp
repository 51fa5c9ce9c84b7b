// A finished run, at any moment: its snapshots, and between them the particles on their way from one to the
// next.
#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "render/particle_copy.hpp"
#include "sim/particles/types.hpp"
#include "sim/scene/scene.hpp"

namespace starling::render {

class Reel {
 public:
  /// Gravity tells which orbits are too quick to follow, so only the moments between snapshots need it.
  enum class Moments : bool { snapshots, any };

  /// Reads nothing yet. `keys` are applied to each snapshot.
  Reel(std::vector<std::filesystem::path> snapshots, std::vector<sim::detail::Assignment> keys,
       sim::Device device, Moments moments);

  struct Moment {
    double place = 0;  ///< The number of the snapshot before, and the share of the way to the next.
    double time = 0;
    std::optional<double> redshift;
    sim::PerType<std::uint64_t> counts{};
    sim::detail::ParticleView
        particles{};  ///< Valid until the next move that succeeds, while `copy` is held.
    std::shared_ptr<ParticleCopy> copy = {};
  };

  /// Both stop at the ends.
  Moment move_to(double place);
  Moment move_on_to_time(double time);
  /// From the present moment to the next snapshot.
  [[nodiscard]] bool goes_backwards();

  [[nodiscard]] const std::vector<std::filesystem::path>& snapshots() const { return snapshots_; }
  [[nodiscard]] double last_place() const { return static_cast<double>(snapshots_.size() - 1); }

  /// Of the snapshot as a scene, with the keys.
  [[nodiscard]] sim::Scene scene_at(std::size_t snapshot) const;

 private:
  struct Still {
    Moment moment;
    std::vector<std::uint64_t> ids;  ///< By origin.
  };

  [[nodiscard]] Still load(std::size_t snapshot) const;
  /// Starts to read it, if that has not begun.
  const std::shared_future<Still>& order(std::size_t snapshot);

  std::vector<std::filesystem::path> snapshots_;
  std::vector<sim::detail::Assignment> keys_;
  sim::Device device_;
  Moments moments_;
  std::size_t before_ = 0;
  std::optional<std::size_t> paired_;
  std::unique_ptr<ParticleCopy> between_;
  std::map<std::size_t, std::shared_future<Still>> stills_;  ///< Last, so that reading ends first.
};

}  // namespace starling::render
