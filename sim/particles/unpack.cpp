#include "sim/particles/unpack.hpp"

#include "sim/host/halves.hpp"
#include "sim/host/huge_pages.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/field_reader.hpp"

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

Particles unpack_particles(const SavedState& saved, std::optional<double> G) {
  Particles particles;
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
    std::uint64_t offset = 0;
    visit_halves("id_offset", offset, [&](const std::string& name, std::uint32_t& half) {
      half = static_cast<std::uint32_t>(saved.number(name));
    });
    order.fill(particles.id, [&](Index slot) { return origin[slot] + offset; });
  }
  if (G) unpack_gravity(saved, *G, order, particles);
  return particles;
}

std::size_t row_of_origin(const SavedState& saved, Index origin) { return OutputOrder(saved).row_of(origin); }

}  // namespace starling::sim::detail
