// Several ranks at work on one simulation. The first is the leader: it runs the program as a single rank
// would, and gives orders to the others, which do nothing else. So input is checked and faults are told once.
#pragma once

#include <thread>

#include "sim/device.hpp"
#include "sim/step/backend.hpp"

namespace starling::sim::detail {

struct Order {
  enum Task : std::uint8_t { start, configure, scatter, step, gather, stop, dismiss };

  Task task;
  Device device = Device::cpu;
  BackendSetup setup = {};
  Settings settings = {};
  StepState state = {};  ///< Of all the ranks together. A step needs only its command.
};

using MakeBackendOn = std::function<std::unique_ptr<Backend>(Device, const BackendSetup&)>;

std::unique_ptr<Backend> make_solver_on(Device device, const BackendSetup& setup);

/// One rank's part in every order.
class Hand {
 public:
  Hand(std::unique_ptr<Ranks> ranks, MakeBackendOn make_backend)
      : ranks_(std::move(ranks)), make_backend_(std::move(make_backend)), efforts_(ranks_->size()) {}

  /// Only the leader's order counts, and only it has `all` the particles. A fault ends every rank.
  Order::Task obey(Order order, const ParticleArrays* all = nullptr);

  /// For all but the leader.
  void serve() {
    while (obey({}) != Order::dismiss) {
    }
  }

  [[nodiscard]] const Ranks& ranks() const { return *ranks_; }
  [[nodiscard]] Backend& backend() const { return *backend_; }
  /// Each rank's in its steps, as of the last gathering.
  [[nodiscard]] const std::vector<Effort>& efforts() const { return efforts_; }

 private:
  void carry_out(const Order& order, const ParticleArrays* all);
  void start(const Order& order);
  void scatter(StepState state, const ParticleArrays* all);
  void gather(const ParticleArrays* all);

  std::unique_ptr<Ranks> ranks_;
  MakeBackendOn make_backend_;
  std::unique_ptr<Backend> backend_;
  Effort in_steps_;
  std::vector<Effort> efforts_;
};

/// The leader's side. It serves one simulation at a time.
class Crew {
 public:
  /// The other ranks must `serve`.
  explicit Crew(std::unique_ptr<Ranks> leader) : leader_(std::move(leader), make_solver_on) {}
  /// Starts a thread for each rank but the first, which calls `prepare` before all else.
  Crew(std::vector<std::unique_ptr<Ranks>> ranks, const std::function<void(unsigned rank)>& prepare,
       const MakeBackendOn& make_backend = make_solver_on);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// With a thread for each GPU, from the caller's on. Throws if there are fewer.
  static std::shared_ptr<Crew> of_gpus(unsigned count);

  [[nodiscard]] unsigned size() const { return leader_.ranks().size(); }
  [[nodiscard]] const Hand& leader() const { return leader_; }

  void order(const Order& order, const ParticleArrays* all = nullptr);
  /// For destructors. Does nothing after a fault.
  void order_if_whole(Order::Task task) noexcept;

 private:
  Hand leader_;
  bool is_broken_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace starling::sim::detail
