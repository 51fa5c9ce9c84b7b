// What the commands tell the user, on stderr, before they start work.
#pragma once

#include <string>
#include <vector>

#include "app/cli/log.hpp"
#include "sim/device.hpp"
#include "sim/particles/slices.hpp"
#include "sim/scene/scene.hpp"

namespace starling::app {

inline void print_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    print_log("note: {}\n", note);
  }
}

inline void announce(const sim::Scene& scene, const sim::DeviceChoice& device) {
  print_log("{}: {} particles\ndevice: {}\n", scene.name, sim::detail::total_count(scene.particles),
            device.explanation);
  print_notes(scene.notes);
}

}  // namespace starling::app
