// The choice between the GPU and CPU back ends.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "sim/ranks/communicator.hpp"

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

namespace detail {

/// Where a simulation runs: on a device of this kind for each rank.
struct Processors {
  Processors(Device kind, const Communicator& all = {})  // NOLINT(*-explicit-*): a device is one
      : device(kind), ranks(all) {}

  Device device;
  Communicator ranks;
};

/// Zero if there is no driver.
unsigned gpu_count();
/// CUDA's number for the one that this thread uses.
int current_gpu();
/// Differs between any two cards, on any machines. Empty if there is none.
std::string identity_of_gpu();

/// The host's memory, which a GPU copies to and from at full speed.
std::shared_ptr<std::byte> pinned_bytes(std::size_t size);

/// Whether other GPUs' memory is to be read directly, where the machine allows it.
enum class Peers : bool { ignore, reach };

/// For this thread's work from now on.
void use_gpu(unsigned number, Peers peers);

}  // namespace detail

}  // namespace starling::sim
