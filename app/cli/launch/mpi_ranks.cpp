#include "app/cli/launch/mpi_ranks.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>

#include "sim/device.hpp"

namespace starling::app {
namespace {

using sim::detail::Round;

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

enum Tag : std::uint8_t { data, fault };

/// Pinned memory that grows as it must.
class Staging {
 public:
  template <class Message>
  std::byte* room_for(const std::vector<Message>& messages) {
    std::size_t bytes = 0;
    for (const Message& message : messages) bytes += message.size();
    if (bytes > size_) {
      room_.reset();
      room_ = sim::detail::pinned_bytes(size_ = bytes + bytes / 4);
    }
    return room_.get();
  }

 private:
  std::shared_ptr<std::byte> room_;
  std::size_t size_ = 0;
};

/// MPI's default for any fault of its own is to end the job, so no result is checked.
class MpiRanks final : public sim::detail::Ranks {
 public:
  MpiRanks(unsigned rank, unsigned size, unsigned on_host, const MpiOptions& options)
      : Ranks(rank, size, on_host), options_(options) {}

  /// After a fault, ending MPI as usual would wait for ranks that are waiting for this one. The first rank
  /// should by now have told the user. If it is too busy to hear, one of the others does.
  ~MpiRanks() override {
    if (cause_ && rank() > 0) {
      const Clock::time_point deadline = Clock::now() + 5s + rank() * 50ms;
      for (int is_sent = 0; Clock::now() < deadline; std::this_thread::sleep_for(1ms))
        MPI_Test(&notice_, &is_sent, MPI_STATUS_IGNORE);
      std::fprintf(stderr, "starling: %s\n", cause_->c_str());
    }
    std::fflush(stdout);
    cause_ ? MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE) : MPI_Finalize();
  }

  void abandon(const std::string& cause) override {
    if (cause_) return;
    cause_ = rank() > 0 ? "rank " + std::to_string(rank()) + ": " + cause : cause;
    if (rank() > 0)
      MPI_Isend(cause_->data(), static_cast<int>(cause_->size()), MPI_CHAR, 0, fault, MPI_COMM_WORLD,
                &notice_);
  }

  void deliver(const Round& round) override {
    if (cause_) throw std::runtime_error(*cause_);
    if (round.memory == nullptr || options_.is_cuda_aware) return send_and_receive(round);
    Round staged(size());
    std::byte* sent = sent_.room_for(round.outgoing);
    std::byte* arrival = received_.room_for(round.incoming);
    for (unsigned other = 0; other < size(); ++other) {
      const std::span<const std::byte> message = round.outgoing[other];
      if (!message.empty()) round.memory->download(sent, message.data(), message.size());
      staged.outgoing[other] = {std::exchange(sent, sent + message.size()), message.size()};
      staged.incoming[other] = {arrival, round.incoming[other].size()};
      arrival += round.incoming[other].size();
    }
    send_and_receive(staged);
    for (unsigned other = 0; other < size(); ++other) {
      const std::span<std::byte> message = round.incoming[other];
      if (!message.empty())
        round.memory->upload(message.data(), staged.incoming[other].data(), message.size());
    }
  }

 private:
  /// MPI's own waits spin, which takes the cores from a rank that is busy on the same host.
  void wait_for(std::vector<MPI_Request>& requests) {
    const Clock::time_point start = Clock::now();
    for (int is_done = 0;;) {
      MPI_Testall(static_cast<int>(requests.size()), requests.data(), &is_done, MPI_STATUSES_IGNORE);
      if (is_done != 0) return;
      if (Clock::now() - start < 100ms) {
        std::this_thread::yield();
      } else {
        throw_if_another_has_failed();
        std::this_thread::sleep_for(50us);
      }
    }
  }

  void throw_if_another_has_failed() {
    int has_come = 0;
    MPI_Status notice{};
    MPI_Iprobe(MPI_ANY_SOURCE, fault, MPI_COMM_WORLD, &has_come, &notice);
    if (has_come == 0) return;
    int letters = 0;
    MPI_Get_count(&notice, MPI_CHAR, &letters);
    MPI_Recv(cause_.emplace(letters, ' ').data(), letters, MPI_CHAR, notice.MPI_SOURCE, fault, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    throw std::runtime_error(*cause_);
  }

  /// Messages between two ranks do not overtake each other (MPI 3.1, section 3.5), so one tag serves all
  /// rounds.
  void send_and_receive(const Round& round) {
    std::vector<MPI_Request> requests;
    const auto post = [&](const auto& start, auto message, unsigned other) {
      for (std::size_t first = 0; first < message.size(); first += options_.largest_piece) {
        start(message.data() + first,
              static_cast<int>(std::min(options_.largest_piece, message.size() - first)), MPI_BYTE,
              static_cast<int>(other), data, MPI_COMM_WORLD, &requests.emplace_back());
      }
    };
    for (unsigned turn = 0; turn < size(); ++turn) {
      const unsigned other = (rank() + turn) % size();
      post(MPI_Irecv, round.incoming[other], other);
      post(MPI_Isend, round.outgoing[other], other);
    }
    wait_for(requests);
  }

  MpiOptions options_;
  Staging sent_;
  Staging received_;
  std::optional<std::string> cause_;
  MPI_Request notice_ = MPI_REQUEST_NULL;
};

std::pair<unsigned, unsigned> rank_and_size(MPI_Comm group) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &size);
  return {rank, size};
}

}  // namespace

MpiWorld start_mpi(const MpiOptions& options) {
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const auto [rank_on_node, ranks_on_node] = rank_and_size(node);
  MPI_Comm_free(&node);
  const auto [rank, size] = rank_and_size(MPI_COMM_WORLD);
  return {std::make_unique<MpiRanks>(rank, size, ranks_on_node, options), rank_on_node};
}

}  // namespace starling::app
