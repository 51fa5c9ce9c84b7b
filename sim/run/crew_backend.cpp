#include "sim/run/crew_backend.hpp"

#include <optional>

#include "primitives/executor/cpu_executor.hpp"
#include "sim/gravity/pairs/direct_sum.hpp"

namespace starling::sim::detail {
namespace {

class WatchedMemory final : public simt::HostMemory {
 public:
  void upload(void* block, const void* host, std::size_t bytes) override {
    HostMemory::upload(block, host, bytes);
    has_uploads = true;
  }

  bool has_uploads = false;
};

class CrewBackend final : public Backend {
 public:
  CrewBackend(std::shared_ptr<Crew> crew, Device device, const BackendSetup& setup)
      : crew_(std::move(crew)), capacity_(setup.capacity) {
    copy_.emplace(memory_, setup.features, capacity_, &state_.population, &state_.gate);
    crew_->order({Order::start, device, setup});
  }
  ~CrewBackend() override { crew_->order_if_whole(Order::stop); }

  void configure(const Settings& settings, const Extension& extension) override {
    if (extension.add_stages) throw std::logic_error("stages from outside the solver need a single rank");
    if (settings.gravity.is_mutual() && settings.gravity.method == GravityMethod::direct)
      throw std::runtime_error("gravity.method = direct needs a single rank; use one, or the method tree");
    settings_ = settings;
    order({Order::configure, {}, {}, settings});
  }

  void give_command(const StepCommand& command) override { state_.command = command; }

  void queue_step() override {
    order({Order::step, {}, {}, {}, state_});
    Backend& own = crew_->leader().backend();
    own.memory().download(&state_, own.state(), sizeof(state_));
    state_.population.owned += std::exchange(state_.population.elsewhere, 0);
  }

  void make_room(const Gate& /*closed*/) override { throw std::logic_error("ranks make their own room"); }

  [[nodiscard]] std::vector<GravityField<double>> exact_gravity(std::span<const Index> targets) override {
    primitives::CpuExecutor executor;
    return DirectSum(executor, settings_).sample(particles(), targets, executor);
  }

  [[nodiscard]] primitives::Memory& memory() override { return memory_; }
  [[nodiscard]] StepState* state() const override { return &state_; }
  [[nodiscard]] FeatureSet features() const override { return crew_->leader().backend().features(); }
  [[nodiscard]] const TreeArrays& tree() const override { return no_tree_; }

  [[nodiscard]] const ParticleArrays& particles() const override {
    if (!copy_) {
      ParticleSet gathered(memory_, features(), capacity_, &state_.population, &state_.gate);
      crew_->order({Order::gather}, &gathered.arrays());
      copy_ = std::move(gathered);
    }
    return copy_->arrays();
  }

 private:
  void order(const Order& next) {
    if (std::exchange(memory_.has_uploads, false))
      crew_->order({Order::scatter, {}, {}, {}, state_}, &particles());
    copy_.reset();
    crew_->order(next);
  }

  std::shared_ptr<Crew> crew_;
  Index capacity_;
  Settings settings_;
  TreeArrays no_tree_{};
  mutable WatchedMemory memory_;
  mutable StepState state_{};
  mutable std::optional<ParticleSet> copy_;  ///< Only while it is up to date.
};

}  // namespace

std::unique_ptr<Backend> make_crew_backend(std::shared_ptr<Crew> crew, Device device,
                                           const BackendSetup& setup) {
  return std::make_unique<CrewBackend>(std::move(crew), device, setup);
}

}  // namespace starling::sim::detail
