// Memory that is handed to other programs, and so may outlive every solver.
#pragma once

#include <cstddef>
#include <memory>

#include "sim/device.hpp"

namespace starling::sim::detail {

/// Other programs' streams may still be writing the inputs.
void wait_for_all_streams(Device device);

/// On a GPU this first waits for the work of every stream, which may still be writing the inputs or reading
/// an earlier block.
std::shared_ptr<void> allocate_block(Device device, std::size_t bytes);

}  // namespace starling::sim::detail
