// The ranks of one process, each with a thread while they work.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/ranks/communicator.hpp"
#include "sim/ranks/ranks.hpp"

namespace starling::sim::detail {

class Crew {
 public:
  using Work = std::function<void(const Communicator&)>;

  /// Each thread calls `prepare` before its work.
  explicit Crew(std::vector<std::unique_ptr<Ranks>> ranks, Work prepare = {})
      : ranks_(std::move(ranks)), prepare_(std::move(prepare)) {}

  /// From the caller's GPU on. Throws if there are fewer, but a crew of one needs none.
  static Crew of_gpus(unsigned count);

  [[nodiscard]] std::size_t size() const { return ranks_.size(); }

  /// The caller's thread is the first rank's. Any rank's fault is thrown here, and after any but a
  /// `NumericalFailure`, which all have at once, the ranks can no longer reach each other.
  void each(const Work& work) const;

 private:
  std::vector<std::unique_ptr<Ranks>> ranks_;
  Work prepare_;
};

}  // namespace starling::sim::detail
