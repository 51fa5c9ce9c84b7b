#include "sim/io/checkpoint/format_1.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "sim/host/halves.hpp"

namespace starling::sim::detail {
namespace {
namespace format_1 {

constexpr std::uint8_t gas = 0;
constexpr std::uint8_t sink = 5;
constexpr std::uint8_t removed = 6;

/// Cuts the bytes from `offset` on out of each of the old array's structs.
SavedArray member_of(const SavedState& old, const char* name, std::size_t stride, std::size_t offset,
                     std::size_t size) {
  const std::span<const std::byte> structs = old.bytes_of(name, stride);
  std::vector<std::byte> members(old.size() * size);
  for (std::size_t i = 0; i < old.size(); ++i)
    std::ranges::copy(structs.subspan(i * stride + offset, size), members.data() + i * size);
  return SavedArray::of(std::move(members));
}

void split_gas_structs(const SavedState& old, SavedState& state) {
  struct Member {
    const char* field;
    const char* array;
    std::size_t stride, offset, size;
  };
  for (const Member& member : {Member{"internal_energy", "gas_energy", 8, 0, 8},
                               {"smoothing_length", "gas_smoothing_length", 4, 0, 4},
                               {"density", "gas_density", 4, 0, 4},
                               {"gas_acceleration", "gas_rates", 16, 0, 12},
                               {"heating", "gas_rates", 16, 12, 4},
                               {"h_growth", "gas_flow", 16, 0, 4},
                               {"divergence", "gas_flow", 16, 4, 4},
                               {"viscosity_alpha", "gas_flow", 16, 8, 4},
                               {"balsara", "gas_flow", 16, 12, 4},
                               {"grad_h_pressure", "gas_tension", 8, 0, 4},
                               {"grad_h_softening", "gas_tension", 8, 4, 4},
                               {"gas_step", "gas_step", 8, 0, 4},
                               {"first_level", "gas_step", 8, 4, 1},
                               {"lacks_neighbours", "gas_step", 8, 5, 1}}) {
    state.arrays[member.field] = member_of(old, member.array, member.stride, member.offset, member.size);
  }
}

/// Neither was stored. P = (gamma - 1) rho u held for each of the three equations of state.
void add_pressure_and_sound_speed(const SavedState& old, const SceneKeys& keys, SavedState& state) {
  const auto key = [&](const char* name) {
    if (!keys.contains(name) || keys.at(name).empty())
      throw std::runtime_error(std::string("it has no ") + name);
    return keys.at(name).front();
  };
  const double gamma = key("gas.gamma");
  const bool is_isothermal = key("gas.eos") == 1;
  const auto type = old.array<std::uint8_t>("type");
  const auto energy = old.array<double>("gas_energy");
  const auto density = old.array<float>("gas_density");
  std::vector<float> pressure(old.size());
  std::vector<float> sound_speed(old.size());
  for (std::size_t i = 0; i < old.size(); ++i) {
    const double per_density = type[i] == gas ? (gamma - 1) * std::max(energy[i], 0.0) : 0;
    pressure[i] = static_cast<float>(density[i] * per_density);
    sound_speed[i] = static_cast<float>(std::sqrt((is_isothermal ? 1 : gamma) * per_density));
  }
  state.arrays["pressure"] = SavedArray::of(std::move(pressure));
  state.arrays["sound_speed"] = SavedArray::of(std::move(sound_speed));
}

/// A sink kept its mass in `gas_energy`, and swallowed gas stayed behind with no mass.
void mark_swallowed_gas(const SavedState& old, SavedState& state) {
  const auto origin = old.array<std::uint32_t>("origin");
  const auto mass = old.array<float>("mass");
  const auto energy = old.array<double>("gas_energy");
  const auto input_mass = old.array<double>("input_mass");
  const auto old_type = old.array<std::uint8_t>("type");
  const auto old_level = old.array<std::uint8_t>("level");
  const double unit = old.number("unit.mass");
  std::vector<std::uint8_t> type(old_type.begin(), old_type.end());
  std::vector<std::uint8_t> level(old_level.begin(), old_level.end());
  std::vector<double> exact_mass(old.size());
  for (std::size_t i = 0; i < old.size(); ++i) {
    if (type[i] == gas && mass[i] == 0) {
      type[i] = removed;
      level[i] = 0;
    } else {
      exact_mass[i] = type[i] == sink ? energy[i] : input_mass[origin[i]] / unit;
    }
  }
  state.arrays["type"] = SavedArray::of(std::move(type));
  state.arrays["level"] = SavedArray::of(std::move(level));
  state.arrays["exact_mass"] = SavedArray::of(std::move(exact_mass));
  state.input_masses = {};
}

/// IDs, types and exact masses were kept in the order of the input.
void take_input(const SavedState& old, SavedState& state) {
  const auto origin = old.array<std::uint32_t>("origin");
  const auto ids = old.array<std::uint64_t>("input_id");
  const auto masses = old.array<double>("input_mass");
  if (std::ranges::max(origin) >= old.size())
    throw std::runtime_error("the order of its particles is damaged");

  std::uint64_t id_offset = ids.front();
  if (std::ranges::adjacent_find(ids, [](auto id, auto next) { return next != id + 1; }) != ids.end()) {
    std::vector<std::uint64_t> sorted(old.size());
    std::ranges::transform(origin, sorted.begin(), [&](std::uint32_t place) { return ids[place]; });
    state.arrays["id"] = SavedArray::of(std::move(sorted));
    id_offset = std::ranges::max(ids) + 1 - old.size();
  }
  unsigned types = 0;
  for (const std::uint8_t type : old.array<std::uint8_t>("input_type")) types |= 1U << (type % 8U);

  state.input_masses = old.arrays.at("input_mass");
  state.numbers["numbered"] = state.numbers["input.particles"] = old.numbers.at("owned");
  state.numbers["children_wanted"] = {0};
  state.numbers["input.mass"] = {std::accumulate(masses.begin(), masses.end(), 0.0) /
                                 old.number("unit.mass")};
  state.numbers["input.types"] = {static_cast<double>(types)};
  visit_halves("id_offset", id_offset,
               [&](const std::string& name, double half) { state.numbers[name] = {half}; });
}

}  // namespace format_1
}  // namespace

SavedState converted_from_format_1(SavedState old, const SceneKeys& keys) {
  if (old.arrays["input_type"].bytes.empty()) throw std::runtime_error("it has no particles");
  old.numbers["owned"] = {static_cast<double>(old.arrays["input_type"].bytes.size())};

  SavedState state;
  state.numbers = old.numbers;
  state.numbers.erase("sinks_swallow");
  for (const char* name :
       {"position", "velocity", "mass", "type", "level", "origin", "last_acceleration", "gravity"}) {
    if (old.arrays.contains(name)) state.arrays[name] = old.arrays[name];
  }
  // An orbital frequency followed the acceleration and the potential.
  if (old.arrays.contains("external"))
    state.arrays["external"] = format_1::member_of(old, "external", 20, 0, 16);
  if (old.arrays.contains("neighbour_limits"))
    state.arrays["neighbour_limit"] = old.arrays["neighbour_limits"];
  format_1::take_input(old, state);
  if (!old.arrays.contains("gas_energy")) return state;

  format_1::split_gas_structs(old, state);
  format_1::add_pressure_and_sound_speed(old, keys, state);
  if (old.number("sinks_swallow") != 0) format_1::mark_swallowed_gas(old, state);
  return state;
}

}  // namespace starling::sim::detail
