// The choice between the GPU and CPU back ends.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace starling::sim {

enum class Device : std::uint8_t { cpu, gpu };

struct DeviceChoice {
  Device device;
  std::string explanation;  ///< Such as "CPU, 8 threads with AVX2 (no NVIDIA driver is installed)".
};

/// With no wish, the GPU if there is one. Throws if the wish is for a GPU and there is none.
DeviceChoice choose_device(std::optional<Device> wish);

/// On a GPU by every program, and on the CPU the most by this one.
double bytes_in_use(Device device);

double free_gpu_bytes();

}  // namespace starling::sim
