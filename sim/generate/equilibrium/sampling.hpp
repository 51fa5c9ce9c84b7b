// Makes a model's parts, each in equilibrium with the others and with their surroundings.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/generate/equilibrium/well.hpp"
#include "sim/generate/models.hpp"

namespace starling::sim::detail {

struct Surroundings {
  Well well = {};                   ///< All that the model feels, with its own parts.
  std::string table = "generate.";  ///< How its keys begin, for messages.
  std::vector<std::string>* notes = nullptr;
};

/// In the order of the parts. With no surroundings in the request they feel each other alone, unsoftened.
/// Throws if a sphere can have no equilibrium near its profile, or cannot spin as fast as it should.
Particles sample_parts(std::span<const Part> parts, const ModelRequest& request);

}  // namespace starling::sim::detail
