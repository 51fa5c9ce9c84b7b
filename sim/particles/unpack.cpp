#include "sim/particles/unpack.hpp"

#include "sim/host/halves.hpp"
#include "sim/host/huge_pages.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/field_reader.hpp"
#include "sim/ranks/shuffle.hpp"

namespace starling::sim::detail {
namespace {

/// Which row of the output each slot goes to.
class OutputOrder {
 public:
  explicit OutputOrder(const SavedState& saved)
      : origin_(saved.array<Index>("origin")),
        type_(saved.array<ParticleType>("type")),
        rows_(static_cast<std::size_t>(saved.number("numbered"))) {
    if (rows_ == origin_.size() && std::ranges::find(type_, removed_type) == type_.end()) return;
    row_of_origin_.resize(rows_);
    for (std::size_t slot = 0; slot < origin_.size(); ++slot)
      row_of_origin_[origin_[slot]] = type_[slot] != removed_type ? 1 : 0;
    rows_ = 0;
    for (Index& row : row_of_origin_) rows_ += std::exchange(row, static_cast<Index>(rows_));
  }

  [[nodiscard]] std::size_t row_of(Index origin) const {
    return row_of_origin_.empty() ? origin : row_of_origin_[origin];
  }

  template <class T, class ValueOf>
  void fill(std::vector<T>& column, const ValueOf& value_of) const {
    reserve_huge_pages(column, rows_);
    column.resize(rows_);
#pragma omp parallel for
    for (Index slot = 0; slot < origin_.size(); ++slot) {
      if (type_[slot] != removed_type) column[row_of(origin_[slot])] = value_of(slot);
    }
  }

 private:
  std::span<const Index> origin_;
  std::span<const ParticleType> type_;
  std::size_t rows_;
  std::vector<Index> row_of_origin_;  ///< Empty while no particle has been removed.
};

template <class T>
void unpack_field(const SavedState& saved, const Field& field, const OutputOrder& order,
                  std::vector<T>& column) {
  if constexpr (std::is_same_v<T, double>) {
    const FieldReader reader = FieldReader::of(field, saved.bytes_of(field.name, field.bytes()).data(),
                                               saved.array<ParticleType>("type").data(), saved.units());
    order.fill(column, [&](Index slot) { return reader.at(slot); });
  } else if constexpr (std::is_same_v<T, Vector3d>) {
    order.fill(column, [unit = unit_of(field, saved.units()),
                        values = saved.array<T>(field.name)](Index slot) { return unit * values[slot]; });
  } else {
    order.fill(column, [values = saved.array<T>(field.name)](Index slot) { return values[slot]; });
  }
}

void unpack_gravity(const SavedState& saved, double G, const OutputOrder& order, Particles& into) {
  const InternalUnits units = saved.units();
  const std::span<const StoredGravity> gravity = saved.array<StoredGravity>("gravity");
  const double potential = G * units.mass / units.length;
  order.fill(into.potential, [&](Index slot) { return potential * gravity[slot].potential; });
  order.fill(into.acceleration, [&](Index slot) {
    return potential / units.length * vector_cast<double>(gravity[slot].acceleration);
  });
}

}  // namespace

Particles unpack_particles(const SavedState& all, std::optional<double> G) {
  const SavedState saved = slice_by_origin(all, G.has_value());
  Particles particles{.ranks = all.ranks};
  particles.time = saved.number("time") * saved.units().time();
  particles.step = static_cast<std::uint64_t>(saved.number("step"));
  if (saved.size() == 0) return particles;

  const OutputOrder order(saved);
  for (const Field& field : fields) {
    if (is_extra(field) && saved.arrays.contains(field.name))
      particles.extra.try_emplace(std::string(field.name));
  }
  for_each_column(particles, [&](const Field& field, auto& column) {
    if (field.name != "mass" && saved.arrays.contains(field.name)) unpack_field(saved, field, order, column);
  });

  const std::span<const Index> origin = saved.array<Index>("origin");
  if (saved.arrays.contains("exact_mass")) {
    unpack_field(saved, field_named("exact_mass"), order, particles.mass);
  } else {
    order.fill(particles.mass,
               [&, masses = saved.input_masses.as<double>()](Index slot) { return masses[origin[slot]]; });
  }
  if (!saved.arrays.contains("id")) {
    const std::uint64_t offset = id_offset_in(saved);
    order.fill(particles.id, [&](Index slot) { return origin[slot] + offset; });
  }
  if (G) unpack_gravity(saved, *G, order, particles);
  return particles;
}

SavedState slice_by_origin(const SavedState& saved, bool with_gravity) {
  const Communicator& ranks = saved.ranks;
  if (ranks.is_alone()) return saved;
  const Slices slices = saved.arrays.contains("exact_mass")
                            ? ranks.even_slices(static_cast<std::uint64_t>(saved.number("numbered")))
                            : ranks.slices_with(saved.input_masses.as<double>().size());
  const std::vector<std::uint64_t> origins = origins_in(saved);
  const Shuffle shuffle = Shuffle::to_places(ranks, origins, slices);

  SavedState slice{{}, saved.input_masses, saved.numbers, {}};
  for (const auto& [name, array] : saved.arrays) {
    const Field& field = field_named(name);
    if (field.is_shown() || name == "exact_mass" || (with_gravity && name == "gravity"))
      slice.arrays[name] = SavedArray::of(shuffle.carry(array.bytes, field.bytes()));
  }
  std::vector<Index> rows;
  rows.reserve(shuffle.arrivals());
  for (const std::uint64_t origin : shuffle.carry<std::uint64_t>(origins))
    rows.push_back(static_cast<Index>(origin - slices.own().first));
  slice.numbers["owned"] = {static_cast<double>(rows.size())};
  slice.numbers["numbered"] = {static_cast<double>(slices.own().size())};
  slice.arrays["origin"] = SavedArray::of(std::move(rows));
  std::uint64_t offset = id_offset_in(saved) + slices.own().first;
  visit_halves("id_offset", offset, [&](const std::string& name, std::uint32_t half) {
    slice.numbers[name] = {static_cast<double>(half)};
  });
  return slice;
}

std::vector<std::uint64_t> origins_in(const SavedState& saved) {
  const auto copy = [](auto origins) { return std::vector<std::uint64_t>(origins.begin(), origins.end()); };
  return saved.arrays.contains("long_origin") ? copy(saved.array<std::uint64_t>("long_origin"))
                                              : copy(saved.array<Index>("origin"));
}

std::uint64_t id_offset_in(const SavedState& saved) {
  std::uint64_t offset = 0;
  visit_halves("id_offset", offset, [&](const std::string& name, std::uint32_t& half) {
    half = static_cast<std::uint32_t>(saved.number(name));
  });
  return offset;
}

}  // namespace starling::sim::detail
