#include "sim/run/crew.hpp"

#include <fmt/format.h>

#include "sim/ranks/thread_ranks.hpp"
#include "sim/run/backends.hpp"
#include "sim/run/transfer.hpp"

namespace starling::sim::detail {
namespace {

/// Even shares, in order.
Index first_share(Index particles, unsigned rank, unsigned ranks) {
  return static_cast<Index>(std::uint64_t{particles} * rank / ranks);
}

/// Between the leader's array of all particles and each rank's own part.
void move_field(Ranks& ranks, std::span<std::byte> own, std::byte* all, const std::vector<std::size_t>& bytes,
                bool to_leader) {
  Round round(ranks.size());
  const auto set = [&](unsigned rank, std::span<std::byte> part, bool is_sent) {
    if (is_sent) round.outgoing[rank] = part;
    if (!is_sent) round.incoming[rank] = part;
  };
  set(0, own, to_leader);
  for (unsigned rank = 0; all != nullptr && rank < ranks.size(); all += bytes[rank++])
    set(rank, {all, bytes[rank]}, !to_leader);
  ranks.exchange(round);
}

}  // namespace

std::unique_ptr<Backend> make_solver_on(Device device, const BackendSetup& setup) {
  choose_device(device);  // throws if it cannot be had
  return backends_on(device).solver(setup);
}

unsigned Processors::ranks() const { return crew ? crew->size() : 1; }

std::vector<Effort> Processors::efforts() const {
  return crew ? crew->leader().efforts() : std::vector<Effort>{};
}

Order::Task Hand::obey(Order order, const ParticleArrays* all) {
  try {
    Round round(ranks_->size());
    for (unsigned rank = 1; ranks_->rank() == 0 && rank < ranks_->size(); ++rank)
      round.outgoing[rank] = std::as_bytes(std::span(&order, 1));
    if (ranks_->rank() > 0) round.incoming[0] = std::as_writable_bytes(std::span(&order, 1));
    ranks_->exchange(round);
    carry_out(order, all);
    return order.task;
  } catch (const std::exception& fault) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&fault) != nullptr;
    ranks_->abandon(
        fmt::format("rank {}: {}", ranks_->rank(), lacks_memory ? "out of memory" : fault.what()));
    throw;
  }
}

void Hand::carry_out(const Order& order, const ParticleArrays* all) {
  const Effort before = ranks_->effort();
  switch (order.task) {
    case Order::start:
      return start(order);
    case Order::configure:
      return backend_->configure(order.settings, {});
    case Order::scatter:
      return scatter(order.state, all);
    case Order::step:
      backend_->give_command(order.state.command);
      backend_->queue_step();
      in_steps_ = in_steps_ + (ranks_->effort() - before);
      return;
    case Order::gather:
      gather(all);
      efforts_ = ranks_->gather(in_steps_);
      return;
    case Order::stop:
    case Order::dismiss:
      return backend_.reset();
  }
}

void Hand::start(const Order& order) {
  // The rest is for imports and for an uneven share. Too little costs time and changes no result.
  const auto part = [&](Index whole) { return static_cast<Index>(1.2 * whole / ranks_->size()) + 1; };
  BackendSetup setup = order.setup;
  setup.capacity = part(setup.capacity);
  setup.room = {part(setup.room.leaves) + 2, part(setup.room.list_chunks)};
  setup.ranks = ranks_.get();
  backend_ = make_backend_(order.device, setup);
}

void Hand::scatter(StepState state, const ParticleArrays* all) {
  const Index total = state.population.owned;
  const auto share = [&](unsigned rank) {
    return first_share(total, rank + 1, ranks_->size()) - first_share(total, rank, ranks_->size());
  };
  state.population.owned = share(ranks_->rank());
  state.population.elsewhere = total - state.population.owned;
  backend_->memory().upload(backend_->state(), &state, sizeof(state));
  for (const Field& field : fields) {
    if (!backend_->features().has(field.needs)) continue;
    std::vector<std::size_t> bytes(ranks_->size());
    for (unsigned rank = 0; rank < ranks_->size(); ++rank) bytes[rank] = field.bytes() * share(rank);
    std::vector<std::byte> own(bytes[ranks_->rank()]);
    move_field(*ranks_, own, all != nullptr ? field.array_in(*all) : nullptr, bytes, false);
    if (!own.empty())
      backend_->memory().upload(field.array_in(backend_->particles()), own.data(), own.size());
  }
}

void Hand::gather(const ParticleArrays* all) {
  const std::vector<Index> counts = ranks_->gather(population_of(*backend_).owned);
  for (const Field& field : fields) {
    if (!backend_->features().has(field.needs)) continue;
    std::vector<std::size_t> bytes(counts.begin(), counts.end());
    for (std::size_t& each : bytes) each *= field.bytes();
    std::vector<std::byte> own =
        downloaded(backend_->memory(), field.array_in(backend_->particles()), bytes[ranks_->rank()]);
    move_field(*ranks_, own, all != nullptr ? field.array_in(*all) : nullptr, bytes, true);
  }
}

Crew::Crew(std::vector<std::unique_ptr<Ranks>> ranks, const std::function<void(unsigned)>& prepare,
           const MakeBackendOn& make_backend)
    : leader_(std::move(ranks.front()), make_backend) {
  for (unsigned rank = 1; rank < ranks.size(); ++rank) {
    // Within an order, so that a fault is passed on.
    const auto make_prepared = [=](Device device, const BackendSetup& setup) {
      prepare(rank);
      return make_backend(device, setup);
    };
    threads_.emplace_back([own = std::move(ranks[rank]), make_prepared]() mutable {
      try {
        Hand(std::move(own), make_prepared).serve();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the leader has been told
      }
    });
  }
}

Crew::~Crew() { order_if_whole(Order::dismiss); }

std::shared_ptr<Crew> Crew::of_gpus(unsigned count) {
  choose_device(Device::gpu);
  const unsigned present = gpu_count();
  if (count > present)
    throw std::runtime_error(fmt::format("{} GPUs are asked for, but this machine shows {}", count, present));
  const auto prepare = [first = current_gpu(), present](unsigned rank) {
    use_gpu((first + rank) % present, Peers::reach);
  };
  prepare(0);
  return std::make_shared<Crew>(make_thread_ranks(count), prepare);
}

void Crew::order(const Order& order, const ParticleArrays* all) {
  if (is_broken_) throw std::runtime_error("the ranks have stopped after a fault");
  is_broken_ = true;
  leader_.obey(order, all);
  is_broken_ = false;
}

void Crew::order_if_whole(Order::Task task) noexcept {
  try {
    order({task});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the others have ended, then
  }
}

}  // namespace starling::sim::detail
