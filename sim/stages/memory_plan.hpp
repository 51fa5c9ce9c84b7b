// Finds a place for every loan. Arrays whose lifetimes do not meet share memory, and a loan goes into the
// particles' own arrays where those are dead. That halves what a particle needs.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "sim/particles/particle_set.hpp"
#include "sim/stages/lifetimes.hpp"

namespace starling::sim::detail {

/// The memory of each field and loan.
using Placements = std::multimap<std::string_view, std::span<std::byte>>;

/// Sets the loans' pointers. `scratch` holds what does not fit among the particles, and grows if it must.
Placements plan_memory(const StageList& list, const Lifetimes& lifetimes, const ParticleSet& particles,
                       primitives::Memory& memory, primitives::Buffer<std::byte>& scratch);

}  // namespace starling::sim::detail
