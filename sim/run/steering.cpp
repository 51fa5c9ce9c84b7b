// The parts of `Driver` through which other programs give, change and push the particles.
#include <fmt/format.h>

#include <algorithm>

#include "sim/particles/slices.hpp"
#include "sim/run/check_input.hpp"
#include "sim/run/driver.hpp"
#include "sim/run/transfer.hpp"

namespace starling::sim::detail {
namespace {

const GivenField* column_named(std::span<const GivenField> columns, std::string_view name) {
  const auto found = std::ranges::find(columns, &field_named(name), &GivenField::field);
  return found != columns.end() ? &*found : nullptr;
}

/// Forces are found in single precision, in units that were chosen at the start.
void require_near_unit(const GivenField& given, double size, double unit) {
  if (size > 0 && (size < 1e-9 * unit || size > 1e9 * unit))
    throw std::invalid_argument(fmt::format(
        "those {} are too far in scale from the first ones; make a new simulation", given.field->plural));
}

}  // namespace

Driver::Driver(const GivenParticles& given, const Settings& settings, const MakeBackend& make_backend,
               Capacities room, unsigned steps_in_flight, Exchange& exchange)
    : steps_in_flight_(steps_in_flight) {
  check_input(given.sample);
  check_input(settings);
  check_together(given.sample, settings);
  Particles sample = given.sample;
  const double mass = exchange.survey(*column_named(given.columns, "mass")).sum;
  std::ranges::fill(sample.mass, mass / static_cast<double>(sample.size()));
  units_ = InternalUnits::suited_to(sample, settings);

  const auto count = static_cast<Index>(given.size());
  setup_ = setup_for(sample, settings, units_, room);
  setup_.features = setup_.features.with(Feature::stored_ids, column_named(given.columns, "id") != nullptr);
  knows_metallicity_ = column_named(given.columns, "metallicity") != nullptr;
  setup_.scale.particles = setup_.capacity = count;
  setup_.time_unit = units_.time();
  backend_ = make_backend(setup_);
  latest_.population = {count, count, 0, 0};
  backend_->memory().upload(backend_->state(), &latest_, sizeof(latest_));
  exchange.number_slots(view(exchange.device()));
  exchange.take(*column_named(given.columns, "type"),
                view(exchange.device()));  // which decides what each carries
  settings_.gravity.constant = 0;          // Tells `configure` that no forces are known yet.
  take_columns(given.columns, exchange);
  configure(settings);
}

void Driver::take_columns(std::span<const GivenField> columns, Exchange& exchange) {
  const ParticleView particles = view(exchange.device());
  SystemScale scale = setup_.scale;
  std::optional<Box<double>> bounds;
  for (const GivenField& given : columns) {
    const Field& field = *given.field;
    if (field.array_in(particles) == nullptr)
      throw std::invalid_argument(fmt::format("the simulation has no {}", field.plural));
    if (given.values.rows != numbered())
      throw std::invalid_argument(fmt::format("{} must have {} rows", field.plural, numbered()));
    const ColumnSums sums = check_given(given, exchange);
    if (field.name == "position") {
      if (latest_.is_complete)
        require_near_unit(given, length(sums.bounds.high - sums.bounds.low), units_.length);
      bounds = {1 / units_.length * sums.bounds.low, 1 / units_.length * sums.bounds.high};
    }
    if (field.name != "mass") continue;
    require_near_unit(given, sums.sum, units_.mass);
    if (const Index row = setup_.ranks.least(exchange.find_massless_gas(particles, given.values));
        row != no_point)
      throw std::invalid_argument(fmt::format("masses[{}] is zero, but gas needs mass", row));
    scale.mass = sums.sum / units_.mass;
    scale.find_bodies(sums.above_zero, sums.bounds.high.x / units_.mass);
  }

  // Nothing has changed so far.
  for (const GivenField& given : columns) exchange.take(given, particles);
  if (bounds) backend_->memory().upload(&backend_->state()->bounds, &*bounds, sizeof(*bounds));
  const GivenField* const masses = column_named(columns, "mass");
  if (masses == nullptr) return;
  backend_->rescale(setup_.scale = scale);
  if (particles.exact_mass != nullptr)
    return exchange.take({&field_named("exact_mass"), masses->values}, particles);
  given_masses_ = {backend_->memory(), masses->values.rows};
  exchange.copy_rows(*masses, {}, given_masses_.data());
}

const SavedArray& Driver::input_masses() const {
  if (given_masses_.size() > 0) {
    const Stretch own = setup_.ranks.even_slices(given_masses_.size()).own();
    input_masses_ =
        SavedArray::of(downloaded(backend_->memory(), given_masses_.data() + own.first, own.size()));
    given_masses_ = {};
  }
  return input_masses_;
}

void Driver::assign(std::span<const GivenField> columns, Exchange& exchange) {
  if (backend_->features().has(Feature::long_origins))
    throw std::invalid_argument("fields can be set for at most 2^31 particles");
  end_paused_step();
  take_columns(columns, exchange);
  const bool has_masses = column_named(columns, "mass") != nullptr;
  if (has_masses) configure_backend();
  int passes = backend_->features().has(Feature::gas) ? 1 : 0;
  if (has_masses || column_named(columns, "position") != nullptr) {
    exchange.forget_accelerations(view(exchange.device()));
    passes = std::max(passes, rough_passes_for(settings_));
  }
  find_forces_after(passes);
}

void Driver::set_callback(ForceCallback callback) {
  if (callback && settings_.cosmology.expands())
    throw std::invalid_argument("an expanding universe takes no callback");
  end_paused_step();
  extension_.callback = {};
  if (callback) {
    extension_.callback = [callback = std::move(callback), units = units_](ActiveParticles active) {
      active.units = units;
      callback(active);
    };
  }
  configure_backend();
  refresh_forces();
}

}  // namespace starling::sim::detail
