// A slider and a number field, or a list, for each live entry of the parameter table that matters to the
// scene.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "app/viewer/session.hpp"
#include "sim/scene/parameters.hpp"

namespace starling::app {

class Controls {
 public:
  explicit Controls(const sim::Scene& scene);

  /// Lays out the widgets and passes any edit to the session.
  void show(Session& session);

 private:
  struct Control {
    const sim::Parameter* parameter;
    std::size_t index;
    std::string label;
    double typical = 0;  ///< Centres the slider where the range is open. Zero until one is known.
    double typed = 0;
  };

  static double edit_number(Control& control, double current);
  void show(Control& control, Session& session);

  std::vector<Control> controls_;
  std::string refusal_;
};

}  // namespace starling::app
