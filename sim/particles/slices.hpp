// Particles of which each rank has a slice: what holds for all of them, and how they move between ranks.
#pragma once

#include <set>

#include "sim/math/box.hpp"
#include "sim/particles/particles.hpp"
#include "sim/ranks/shuffle.hpp"

namespace starling::sim::detail {

inline Slices slices_of(const Particles& particles) { return particles.ranks.slices_with(particles.size()); }
inline std::uint64_t total_count(const Particles& particles) { return slices_of(particles).total(); }

double total_mass(const Particles& particles);
Box<double> bounds_of(const Particles& particles);

inline bool has_energies(const Particles& particles) {
  return particles.ranks.any(!particles.internal_energy.empty());
}

inline bool has_extra(const Particles& particles, std::string_view name) {
  const auto column = particles.extra.find(std::string(name));
  return particles.ranks.any(column != particles.extra.end() && !column->second.empty() &&
                             column->second.size() == particles.size());
}

/// Zero if there are no particles.
std::uint64_t largest_id(const Particles& particles);

/// Whether each ID is one more than the one before. They then need no array of their own.
bool ids_count_up(const Particles& particles);

void number_from(std::uint64_t first_id, Particles& particles);

/// Replaces this rank's particles with those that arrive.
void carry_particles(const Shuffle& shuffle, Particles& particles);

/// For ranks that have each appended their slices of several lists, of these sizes. Afterwards the lists
/// follow one another, in even slices.
void join_lists(Particles& particles, const std::vector<std::size_t>& sizes);

/// Stably, over all ranks.
void order_by_type(Particles& particles);

/// Of all ranks' values, none of them negative, counted from 1.
double kth_least(std::vector<double> own, std::uint64_t k, const Communicator& ranks);

/// The values that an extra field of whole numbers has on any rank.
std::set<std::uint64_t> labels_in(const Particles& particles, const std::string& name);

}  // namespace starling::sim::detail
