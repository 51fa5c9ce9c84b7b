#include "sim/particles/columns.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <stdexcept>

namespace starling::sim::detail {

std::vector<const Field*> shown_fields() {
  std::vector<const Field*> shown{&acceleration_column, &potential_column};
  for (const Field& field : fields) {
    if (field.is_shown()) shown.push_back(&field);
  }
  return shown;
}

void append_particles(const Particles& more, Particles& all) {
  const std::size_t before = all.size();
  const std::size_t after = before + more.size();
  std::map<std::string_view, const void*> added;
  for_each_column(more, [&](const Field& field, const auto& column) {
    if (column.empty()) return;
    added[field.name] = &column;
    if (is_extra(field)) all.extra.try_emplace(std::string(field.name));
  });
  for_each_column(all, [&]<class Column>(const Field& field, Column& column) {
    if (added.contains(field.name)) {
      const Column& tail = *static_cast<const Column*>(added[field.name]);
      column.resize(before);
      column.insert(column.end(), tail.begin(), tail.end());
    }
    if (!column.empty()) column.resize(after);
  });
}

void erase_particles(Particles& particles, const std::vector<std::size_t>& places) {
  for_each_column(particles, [&](const Field& /*field*/, auto& column) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < column.size(); ++i) {
      if (i - kept == places.size() || places[i - kept] != i) column[kept++] = column[i];
    }
    column.resize(kept);
  });
}

void drop_results(Particles& particles) {
  for_each_column(particles, []<class Column>(const Field& field, Column& column) {
    if (!field.is_input) column = Column();
  });
  std::erase_if(particles.extra, [](const auto& entry) { return entry.second.empty(); });
}

void check_extra_fields(const Particles& particles) {
  for (const auto& [name, column] : particles.extra) {
    const Field* field = find_field(name);
    if (field == nullptr || !is_extra(*field)) throw std::runtime_error("there is no extra field " + name);
    if (!field->is_input || column.size() != particles.size()) continue;
    const bool is_whole = is_integer(field->element);
    const double end = std::ldexp(1.0, 8 * static_cast<int>(bytes_of(field->element)));
    const auto bad = std::ranges::find_if_not(column, [&](double value) {
      return is_whole ? value >= 0 && value < end && value == std::floor(value) : std::isfinite(value);
    });
    if (bad == column.end()) continue;
    throw std::runtime_error(
        fmt::format("the {} of particle {} is {}, but must be {}", name, particles.id[bad - column.begin()],
                    *bad, is_whole ? fmt::format("a whole number from 0 to {:.0f}", end - 1) : "finite"));
  }
}

}  // namespace starling::sim::detail
