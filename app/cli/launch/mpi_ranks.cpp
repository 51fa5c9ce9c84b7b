#include "app/cli/launch/mpi_ranks.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace starling::app {
namespace {

using sim::detail::Round;

/// MPI's own waits spin, which takes the cores from a leader that is busy on the same node.
void wait_for(std::vector<MPI_Request>& requests) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  for (int is_done = 0;;) {
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &is_done, MPI_STATUSES_IGNORE);
    if (is_done != 0) return;
    std::chrono::steady_clock::now() - start < 100ms ? std::this_thread::yield()
                                                     : std::this_thread::sleep_for(50us);
  }
}

/// MPI's default for any fault is to end the job, so no result is checked.
class MpiRanks final : public sim::detail::Ranks {
 public:
  MpiRanks(unsigned rank, unsigned size, std::size_t largest_piece)
      : Ranks(rank, size), largest_piece_(largest_piece), sent_(size), received_(size) {}
  ~MpiRanks() override { MPI_Finalize(); }

  /// Ending MPI as usual would wait for ranks that are waiting for this one.
  void abandon(const std::string& cause) override {
    std::fprintf(stderr, "starling: %s\n", cause.c_str());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }

  void deliver(const Round& round) override {
    if (round.memory == nullptr) return deliver_on_host(round);
    Round staged(size());
    for (unsigned other = 0; other < size(); ++other) {
      const std::span<const std::byte> message = round.outgoing[other];
      staged.outgoing[other] = room_in(sent_[other], message.size());
      staged.incoming[other] = room_in(received_[other], round.incoming[other].size());
      if (!message.empty()) round.memory->download(sent_[other].data(), message.data(), message.size());
    }
    deliver_on_host(staged);
    for (unsigned other = 0; other < size(); ++other) {
      const std::span<std::byte> message = round.incoming[other];
      if (!message.empty()) round.memory->upload(message.data(), received_[other].data(), message.size());
    }
  }

 private:
  static std::span<std::byte> room_in(std::vector<std::byte>& buffer, std::size_t bytes) {
    buffer.resize(std::max(buffer.size(), bytes));
    return {buffer.data(), bytes};
  }

  /// Messages between two ranks do not overtake each other (MPI 3.1, section 3.5), so one tag serves all.
  void deliver_on_host(const Round& round) const {
    std::vector<MPI_Request> requests;
    const auto post = [&](const auto& start, auto message, unsigned other) {
      for (std::size_t first = 0; first < message.size(); first += largest_piece_) {
        start(message.data() + first, static_cast<int>(std::min(largest_piece_, message.size() - first)),
              MPI_BYTE, static_cast<int>(other), 0, MPI_COMM_WORLD, &requests.emplace_back());
      }
    };
    for (unsigned turn = 0; turn < size(); ++turn) {
      const unsigned other = (rank() + turn) % size();
      post(MPI_Irecv, round.incoming[other], other);
      post(MPI_Isend, round.outgoing[other], other);
    }
    wait_for(requests);
  }

  std::size_t largest_piece_;
  std::vector<std::vector<std::byte>> sent_;
  std::vector<std::vector<std::byte>> received_;
};

std::pair<unsigned, unsigned> rank_and_size(MPI_Comm group) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &size);
  return {rank, size};
}

}  // namespace

MpiWorld start_mpi(std::size_t largest_piece) {
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const auto [rank_on_node, ranks_on_node] = rank_and_size(node);
  MPI_Comm_free(&node);
  const auto [rank, size] = rank_and_size(MPI_COMM_WORLD);
  return {std::make_unique<MpiRanks>(rank, size, largest_piece), rank_on_node, ranks_on_node};
}

}  // namespace starling::app
