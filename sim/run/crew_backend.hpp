// Presents a crew as one back end on the leader's host. Whoever asks for its particles gets a copy of all the
// ranks', and what is uploaded to that goes back to them.
#pragma once

#include "sim/run/crew.hpp"

namespace starling::sim::detail {

std::unique_ptr<Backend> make_crew_backend(std::shared_ptr<Crew> crew, Device device,
                                           const BackendSetup& setup);

}  // namespace starling::sim::detail
