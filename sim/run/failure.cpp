#include "sim/run/failure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "sim/particles/unpack.hpp"

namespace starling::sim::detail {
namespace {

std::uint64_t id_in(const SavedState& saved, std::size_t slot) {
  return saved.arrays.contains("id") ? saved.array<std::uint64_t>("id")[slot]
                                     : saved.array<Index>("origin")[slot] + id_offset_in(saved);
}

struct Suspect {
  std::uint64_t id;
  ParticleType type;
  bool has_finite_speed;
};

/// Those that have this low word of the origin.
std::vector<Suspect> suspects(const SavedState& saved, Index origin) {
  std::vector<Suspect> found;
  const std::span origins = saved.array<Index>("origin");
  for (std::size_t slot = 0; slot < origins.size(); ++slot) {
    if (origins[slot] != origin) continue;
    found.push_back({id_in(saved, slot), saved.array<ParticleType>("type")[slot],
                     std::isfinite(length(saved.array<Vector3d>("velocity")[slot]))});
  }
  return saved.ranks.joined(found);
}

/// The IDs of two particles at one point with too little softening, or none. They have one key, and so one
/// rank. Gas hands its broken numbers on to its neighbours, so the first broken particle need not be either.
std::vector<std::uint64_t> unsoftened_twins(const SavedState& saved, const GravitySettings& gravity) {
  const std::span position = saved.array<Vector3d>("position");
  const std::span type = saved.array<ParticleType>("type");
  const std::span mass = saved.array<float>("mass");
  const std::span origin = saved.array<Index>("origin");
  std::vector<Index> order;
  Box<double> bounds = Box<double>::empty();
  for (Index i = 0; i < saved.size() && gravity.is_mutual(); ++i) {
    if (!std::isfinite(length(position[i])) || type[i] == removed_type) continue;
    order.push_back(i);
    bounds = Enclose{}(bounds, Box<double>::around(position[i]));
  }
  bounds = saved.ranks.reduce(bounds, Enclose{});
  const double too_little = 1e-9 * length(bounds.high - bounds.low) * saved.units().length;  // for floats
  const auto softening = [&](Index i) { return gravity.softening[static_cast<std::size_t>(type[i])]; };
  std::ranges::sort(order, {}, [&](Index i) {
    return std::tuple{position[i].x, position[i].y, position[i].z, softening(i), origin[i]};
  });
  const auto first = std::ranges::adjacent_find(order, [&](Index a, Index b) {
    return position[a] == position[b] && softening(b) <= too_little && mass[a] + mass[b] > 0;
  });
  return saved.ranks.joined(first == order.end()
                                ? std::vector<std::uint64_t>()
                                : std::vector{id_in(saved, first[0]), id_in(saved, first[1])});
}

/// Causes that no softening of the particles would cure.
std::string other_suspects(const Settings& settings) {
  const ExternalSettings& external = settings.external;
  std::string advice;
  if (external.point.mass > 0 && external.point.radius == 0)
    advice += "; if it fell on the external point mass, set external.point.radius";
  for (const ExternalField& field : external.fields) {
    if (field.kind == FieldKind::point && field.radius == 0)
      advice += fmt::format("; if it fell on field.{0}, set field.{0}.radius", field.name);
  }
  if (settings.cooling.is_on())
    advice += fmt::format("; if cooling broke it, check units.length, units.mass and units.velocity ({})",
                          settings.units.describe());
  return advice;
}

}  // namespace

NumericalFailure failure_of(const StepState& state, const SavedState& saved, const Settings& settings) {
  const double when = state.time * saved.units().time();
  if (state.is_stalled) {
    const bool is_gas = std::ranges::any_of(suspects(saved, state.slowest.origin), [&](const Suspect& one) {
      return one.id == state.slowest.id && one.type == ParticleType::gas;
    });
    return NumericalFailure(fmt::format(
        "at t = {} the time step of particle {} is too small to advance the clock; {}{}", when,
        state.slowest.id,
        is_gas ? "its gas is too dense or too hot, which sinks or a larger gravity.softening can prevent"
               : "a larger gravity.softening lengthens it",
        other_suspects(settings)));
  }
  if (const std::vector<std::uint64_t> twins = unsoftened_twins(saved, settings.gravity); !twins.empty()) {
    return NumericalFailure(fmt::format(
        "particles {} and {} are at the same point with too little softening; set gravity.softening",
        twins[0], twins[1]));
  }
  const Suspect broken =
      std::ranges::min(suspects(saved, state.totals.first_broken), {}, &Suspect::has_finite_speed);
  return NumericalFailure(
      fmt::format("at t = {} the force on particle {} is not finite; try a larger gravity.softening or a "
                  "smaller time.accuracy{}",
                  when, broken.id, other_suspects(settings)));
}

}  // namespace starling::sim::detail
