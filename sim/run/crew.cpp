#include "sim/run/crew.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <thread>

#include "sim/device.hpp"
#include "sim/numerical_failure.hpp"
#include "sim/ranks/thread_ranks.hpp"

namespace starling::sim::detail {

Crew Crew::of_gpus(unsigned count) {
  if (count <= 1) return Crew(make_thread_ranks(1));
  const unsigned present = gpu_count();
  if (count > present && std::getenv("STARLING_OVERSUBSCRIBE") == nullptr) {
    choose_device(Device::gpu);  // which says why there is none
    throw std::runtime_error(fmt::format("{} GPUs are asked for, but this machine shows {}", count, present));
  }
  if (present == 0) return Crew(make_thread_ranks(count));
  return Crew(make_thread_ranks(count), [first = current_gpu(), present](const Communicator& ranks) {
    use_gpu((first + ranks.rank()) % present, Peers::reach);
  });
}

void Crew::each(const Work& work) const {
  std::vector<std::exception_ptr> faults(size());
  const auto take_part = [&](std::size_t rank) {
    const Communicator ranks(*ranks_[rank]);
    try {
      if (prepare_) prepare_(ranks);
      work(ranks);
    } catch (const NumericalFailure&) {
      faults[rank] = std::current_exception();
    } catch (const std::exception&) {
      faults[rank] = std::current_exception();
      ranks.abandon_for_current_fault();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t rank = 1; rank < size(); ++rank) threads.emplace_back(take_part, rank);
    take_part(0);
  }
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

}  // namespace starling::sim::detail
