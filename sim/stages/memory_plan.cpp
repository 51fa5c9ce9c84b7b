#include "sim/stages/memory_plan.hpp"

#include <algorithm>
#include <functional>

namespace starling::sim::detail {
namespace {

/// Offsets count through the particles' block, and on into the scratch block.
struct Tenant {
  std::string_view name;
  std::size_t bytes;
  Moments occupied;
  const Room* room = nullptr;  ///< Null for a field.
  std::size_t offset = 0;

  [[nodiscard]] std::size_t end() const { return offset + bytes; }
};

/// First fit. `placed` is in the order of its offsets.
std::size_t lowest_free_offset(const Tenant& tenant, const std::vector<Tenant>& placed) {
  std::size_t offset = 0;
  for (const Tenant& other : placed) {
    if ((other.occupied & tenant.occupied).none()) continue;
    if (offset + tenant.bytes <= other.offset) break;
    offset = std::max(offset, other.end());
  }
  return offset;
}

/// Large arrays are the hardest to fit, so they come first.
std::vector<Tenant> loans_by_size(const StageList& list, const Lifetimes& lifetimes) {
  std::vector<Tenant> loans;
  for (const Stage& stage : list.stages) {
    for (const Loan& loan : stage.loans) {
      for (const Room& room : loan.rooms)
        loans.push_back({loan.name, in_whole_units(room.bytes), lifetimes.at(loan.name).occupied(), &room});
    }
  }
  std::ranges::stable_sort(loans, std::greater{}, &Tenant::bytes);
  return loans;
}

}  // namespace

Placements plan_memory(const StageList& list, const Lifetimes& lifetimes, const ParticleSet& particles,
                       primitives::Memory& memory, primitives::Buffer<std::byte>& scratch) {
  const std::span<std::byte> own = particles.block();
  Placements placements;
  std::vector<Tenant> placed;
  for (const Field& field : fields) {
    const std::span<std::byte> room = particles.room_of(field);
    if (room.empty()) continue;
    placements.emplace(field.name, room);
    placed.push_back({field.name, room.size(), lifetimes.at(field.name).occupied(), nullptr,
                      static_cast<std::size_t>(room.data() - own.data())});
  }
  // No array may lie across the two blocks.
  const Tenant wall{"wall", sizeof(MemoryUnit), Moments().set(), nullptr, own.size()};
  placed.push_back(wall);

  std::size_t end = wall.end();
  for (Tenant& tenant : loans_by_size(list, lifetimes)) {
    tenant.offset = lowest_free_offset(tenant, placed);
    end = std::max(end, tenant.end());
    placed.insert(std::ranges::upper_bound(placed, tenant.offset, {}, &Tenant::offset), tenant);
  }
  if (scratch.size() < end - wall.end()) {
    scratch = {};  // so that the two never exist at once
    scratch = {memory, end - wall.end()};
  }

  for (const Tenant& tenant : placed) {
    if (tenant.room == nullptr) continue;
    std::byte* const start = tenant.offset < wall.end() ? own.data() + tenant.offset
                                                        : scratch.data() + (tenant.offset - wall.end());
    tenant.room->start = start;
    tenant.room->point_at(tenant.bytes > 0 ? start : nullptr);
    if (tenant.bytes > 0) placements.emplace(tenant.name, std::span(start, tenant.bytes));
  }
  return placements;
}

}  // namespace starling::sim::detail
