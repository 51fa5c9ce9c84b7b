// The sizes of things in the scene that is shown, from which sliders and throws take their scale.
#pragma once

#include <algorithm>
#include <cmath>

#include "app/viewer/display/viewport.hpp"
#include "sim/scene/keys/parameters.hpp"

namespace starling::app {

struct SceneScales {
  double length;
  double mass;
  double speed;
  double step;

  static SceneScales of(const SessionStatus& status, const Viewport& viewport) {
    const double height = viewport.rig.camera().height();
    const double own_mass = status.census.mass();
    const double mass = own_mass + status.settings.external.mass();
    const double G =
        status.settings.gravity.is_mutual() || mass > own_mass ? status.settings.gravity.constant : 0;
    const double speed = std::sqrt(
        std::max(G * mass / (height / 2),
                 own_mass > 0 ? 2 * (status.report.kinetic + status.report.thermal) / own_mass : 0));
    const auto or_one = [](double value) { return std::isnormal(value) ? value : 1; };
    return {round(height / 8), round(or_one(mass)), or_one(speed), status.usual_step};
  }

  [[nodiscard]] double of(const sim::Parameter& parameter) const {
    const std::optional<sim::Measure> measure = parameter.measure();
    if (!measure || measure->is_cgs) return 1;
    if (parameter.key == "gravity.softening") return length / 100;
    // A limit on the step is zero when there is none, and the step itself then gives the scale.
    if (measure->dimension == sim::dimension::time) return step;
    return std::pow(length, measure->dimension.length) * std::pow(mass, measure->dimension.mass) *
           std::pow(speed, measure->dimension.velocity);
  }

  /// To two digits.
  static double round(double value) {
    const double notch = std::pow(10, std::floor(std::log10(value)) - 1);
    return std::round(value / notch) * notch;
  }
};

}  // namespace starling::app
