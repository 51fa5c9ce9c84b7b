#include "app/cli/launch/workplace.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <set>

#include "app/cli/announce.hpp"
#include "sim/run/crew.hpp"

namespace starling::app {
namespace {

using sim::detail::Communicator;

/// Such as "node1: 0 1, node2: 0 1".
std::string gpus_by_rank(const Communicator& ranks) {
  struct Seat {
    std::array<char, 64> host;
    int gpu;
  } own{{}, sim::detail::current_gpu()};
  gethostname(own.host.data(), own.host.size() - 1);
  std::string text;
  std::string last;
  for (const Seat& seat : ranks.gather(own)) {
    if (std::exchange(last, seat.host.data()) != seat.host.data() || text.empty())
      text += fmt::format("{}{}:", text.empty() ? "" : ", ", last);
    text += fmt::format(" {}", seat.gpu);
  }
  return text;
}

Workplace workplace_for(std::optional<sim::Device> wish, const Communicator& ranks) {
  sim::DeviceChoice choice{};
  ranks.agree_on([&] { choice = sim::choose_device(wish); });
  if (ranks.is_alone()) return {choice.device, choice};
  // All follow the first, since the two kinds give other bits.
  const sim::Device device = ranks.of_first(choice.device);
  ranks.agree_on([&] { sim::choose_device(device); });
  choice = {device, fmt::format("{} ranks; the first on {}", ranks.size(), choice.explanation)};
  if (device == sim::Device::gpu) {
    choice.explanation += "; the GPUs in use are " + gpus_by_rank(ranks);
    const std::vector<std::size_t> cards =
        ranks.gather(std::hash<std::string>{}(sim::detail::identity_of_gpu()));
    if (std::set(cards.begin(), cards.end()).size() < cards.size())
      print_notes({"some ranks share a GPU, which is slower than one rank on each"});
  }
  return {{device, ranks}, choice};
}

}  // namespace

int at_workplace(const SceneOptions& scene_options, const RunOptions& options,
                 const std::function<int(const Workplace&)>& work) {
  const Launch& launch = options.launch;
  if (options.gpus > 1 && !launch.ranks.is_alone())
    throw std::runtime_error(
        "--gpus is for a run with no launcher; each of a launcher's ranks takes one GPU");
  if (options.gpus > 1 && scene_options.device == sim::Device::cpu)
    throw std::runtime_error("--gpus does not go with --device cpu");
  print_notes(launch.notes);
  if (options.gpus == 1) return work(workplace_for(scene_options.device, launch.ranks));
  int status = 0;
  sim::detail::Crew::of_gpus(options.gpus).each([&](const Communicator& ranks) {
    is_muted = !ranks.is_first();
    const int own = work(workplace_for(scene_options.device, ranks));
    if (ranks.is_first()) status = own;
  });
  return status;
}

}  // namespace starling::app
