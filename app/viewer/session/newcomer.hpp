// What can be thrown into a running scene.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "app/viewer/session/status.hpp"

namespace starling::app {

struct Newcomer {
  enum class Kind : std::uint8_t { star, black_hole, cluster, cloud, galaxy };

  Kind kind = Kind::star;
  double mass = 0;
  double radius = 0;  ///< A scale radius, or a black hole's sink radius.
  sim::Vector3d position = {};
  sim::Vector3d velocity = {};
};

struct NewcomerWords {
  const char* name;
  const char* help;
  double share_of_mass;  ///< Of the scene's, to begin with.
  double share_of_view;  ///< Likewise for its radius.
};

/// In the order of the kinds.
inline constexpr std::array<NewcomerWords, 5> newcomers{{
    {"star", "One body, which passes through gas.", 0.001, 0.004},
    {"black hole", "One body, which swallows the gas that it captures.", 0.05, 0.004},
    {"cluster", "A King model of stars.", 0.1, 0.01},
    {"cloud", "A ball of cold gas.", 0.1, 0.08},
    {"galaxy", "A disc with a bulge and a dark halo.", 0.3, 0.03},
}};

/// The changes that bring it in. `seed` picks its sample.
std::vector<sim::Change> changes_for(const Newcomer& newcomer, const SessionStatus& status,
                                     std::uint64_t seed);

}  // namespace starling::app
