// The choice between the GPU and CPU back ends.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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

class Crew;
struct Effort;

/// Where a simulation runs: on one device, or on one for each rank of a crew.
struct Processors {
  Processors(Device kind, std::shared_ptr<Crew> ranks = nullptr)  // NOLINT(*-explicit-*): a device is one
      : device(kind), crew(std::move(ranks)) {}

  [[nodiscard]] unsigned ranks() const;
  /// Each rank's in its steps, up to when the particles were last fetched. None for a single rank.
  [[nodiscard]] std::vector<Effort> efforts() const;

  Device device;
  std::shared_ptr<Crew> crew;
};

/// Zero if there is no driver.
unsigned gpu_count();
/// CUDA's number for the one that this thread uses.
int current_gpu();
/// Differs between any two cards, on any machines. Empty if there is none.
std::string identity_of_gpu();

/// Whether other GPUs' memory is to be read directly, where the machine allows it.
enum class Peers : bool { ignore, reach };

/// For this thread's work from now on.
void use_gpu(unsigned number, Peers peers);

}  // namespace detail

}  // namespace starling::sim
