// The frames of a run, taken at even times.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <optional>

#include "app/cli/commands.hpp"
#include "render/output/movie.hpp"
#include "render/output/picture.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

class Film {
 public:
  Film(const sim::Scene& scene, const std::filesystem::path& path, render::Size size)
      : photographer_(scene.picture, scene.units, size), movie_(path, size) {}

  void add(const sim::Simulation& simulation, std::optional<double> redshift = {}) {
    movie_.add(photographer_.take(simulation.view(), simulation.report().time, redshift));
  }

  /// Says what was written.
  std::string finish() {
    movie_.finish();
    return fmt::format("{} frame{} in {}", movie_.frames(), movie_.frames() == 1 ? "" : "s",
                       movie_.path().string());
  }

 private:
  render::Photographer photographer_;
  render::Movie movie_;
};

}  // namespace starling::app
