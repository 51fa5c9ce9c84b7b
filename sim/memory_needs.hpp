// How much memory a run takes, known before any particle is made.
#pragma once

#include <cstdint>
#include <string>

#include "sim/device.hpp"
#include "sim/settings.hpp"

namespace starling::sim {

struct RunSize {
  std::uint64_t particles = 0;
  bool has_gas = false;
  bool has_galaxies = false;    ///< Their discs are crowded within the softening, which lengthens the lists.
  bool has_components = false;  ///< More than one.
  bool has_stored_ids = false;  ///< A file's may not count up in order.
};

class MemoryNeeds {
 public:
  /// On this rank's GPU, and on its host for all the ranks there.
  MemoryNeeds(RunSize size, const Settings& settings, const detail::Processors& processors);

  /// Such as "2.6 GB on the GPU and 3 GB on the host".
  [[nodiscard]] std::string describe() const;

  /// Throws, with the number of particles that would fit, unless that memory is there.
  void require() const;

 private:
  detail::Communicator ranks_;
  double particles_;
  double on_host_;  ///< Bytes for each particle.
  double on_gpu_ = 0;
};

}  // namespace starling::sim
