// What floats over the picture and is no part of it.
#pragma once

#include <span>
#include <vector>

#include "app/viewer/display/viewport.hpp"
#include "app/viewer/panel/throw_tab.hpp"

namespace starling::app {

class Overlays {
 public:
  /// `left` is where the picture starts, in Dear ImGui's coordinates.
  Overlays(const Viewport& viewport, const sim::Units& units, float left);
  Overlays(const Overlays&) = delete;
  Overlays& operator=(const Overlays&) = delete;
  ~Overlays();

  void show_help() const;
  /// Rings the picked particles, draws their trails, and lists what is known of the latest.
  void show_picked() const;
  void show_haloes() const;
  void show_orbits(const std::vector<std::vector<sim::Vector3d>>& paths) const;
  void show_aim(const ThrowTab::Aim& aim) const;
  /// The top and the bottom of a picture of this size.
  void show_edges(render::Size size) const;
  void show_if_empty() const;

 private:
  struct Spot;

  [[nodiscard]] Spot spot_of(const sim::Vector3d& position) const;
  void draw_path(std::span<const sim::Vector3d> path, unsigned colour, bool fades_in) const;

  const Viewport& viewport_;
  sim::Units units_;
  float left_;
  render::Projection projection_;
};

}  // namespace starling::app
