#include "sim/ranks/thread_ranks.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <stdexcept>

namespace starling::sim::detail {
namespace {

class Meeting {
 public:
  explicit Meeting(unsigned size) : rounds(size) {}

  void wait_for_all() {
    const unsigned turn = turn_;
    throw_if_abandoned();
    if (++arrived_ == rounds.size()) {
      arrived_ = 0;
      release();
    } else {
      turn_.wait(turn);
    }
  }

  void abandon(const std::string& cause) {
    std::call_once(has_cause_, [&] { cause_ = cause; });
    is_abandoned_ = true;
    release();
  }

  void throw_if_abandoned() const {
    if (is_abandoned_) throw std::runtime_error(cause_);
  }

  std::vector<const Round*> rounds;

 private:
  void release() {
    ++turn_;
    turn_.notify_all();
  }

  std::atomic<unsigned> arrived_ = 0;
  std::atomic<unsigned> turn_ = 0;
  std::atomic<bool> is_abandoned_ = false;
  std::once_flag has_cause_;
  std::string cause_;
};

class ThreadRanks final : public Ranks {
 public:
  ThreadRanks(unsigned rank, unsigned size, std::shared_ptr<Meeting> meeting)
      : Ranks(rank, size, size), meeting_(std::move(meeting)) {}

  void abandon(const std::string& cause) override { meeting_->abandon(cause); }

  void deliver(const Round& round) override {
    meeting_->rounds[rank()] = &round;
    meeting_->wait_for_all();
    meeting_->throw_if_abandoned();
    // Others are reading this rank's buffers, so a fault must wait for them.
    std::exception_ptr fault;
    try {
      for (unsigned other = 0; other < size(); ++other) fetch(round, (rank() + other) % size());
    } catch (...) {
      fault = std::current_exception();
    }
    meeting_->wait_for_all();
    if (fault) std::rethrow_exception(fault);
  }

 private:
  void fetch(const Round& round, unsigned sender) const {
    const std::span<const std::byte> from = meeting_->rounds[sender]->outgoing[rank()];
    const std::span<std::byte> to = round.incoming[sender];
    if (from.size() != to.size()) throw std::logic_error("two ranks disagree on the size of a message");
    if (round.memory == nullptr) {
      std::ranges::copy(from, to.begin());
    } else if (!to.empty()) {
      round.memory->upload(to.data(), from.data(), to.size());
    }
  }

  std::shared_ptr<Meeting> meeting_;
};

}  // namespace

std::vector<std::unique_ptr<Ranks>> make_thread_ranks(unsigned size) {
  const auto meeting = std::make_shared<Meeting>(size);
  std::vector<std::unique_ptr<Ranks>> ranks(size);
  for (unsigned rank = 0; rank < size; ++rank)
    ranks[rank] = std::make_unique<ThreadRanks>(rank, size, meeting);
  return ranks;
}

}  // namespace starling::sim::detail
