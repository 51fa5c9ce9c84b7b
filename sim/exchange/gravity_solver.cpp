#include "sim/exchange/gravity_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "sim/memory_needs.hpp"

namespace starling::sim::detail {
namespace {

void check_request(const GravityRequest& request) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw std::invalid_argument(rule);
  };
  require(request.points.size() <= most_particles, "there may be at most 2^29 positions and targets");
  require(request.points.masses.rows == request.points.positions.rows, "each position needs a mass");
  require(std::isfinite(request.softening) && request.softening >= 0,
          "softening must be finite and not negative");
  require(request.accuracy >= 1e-5 && request.accuracy <= 1e-2, "accuracy must be from 1e-5 to 0.01");
  require(std::isfinite(request.constant) && request.constant >= 0, "G must be finite and not negative");
}

std::string name_of_point(const PointSet& points, Index i) {
  const std::size_t sources = points.positions.rows;
  return i < sources ? fmt::format("positions[{}]", i) : fmt::format("targets[{}]", i - sources);
}

void check_sums(const PointSet& points, const PointSums& sums) {
  if (sums.first_bad_position != PointSums::none) {
    throw std::invalid_argument(name_of_point(points, sums.first_bad_position) + " is not finite");
  }
  if (sums.first_bad_mass != PointSums::none) {
    throw std::invalid_argument(fmt::format("masses[{}] is negative or not finite", sums.first_bad_mass));
  }
}

Particles at_origin(std::size_t count) {
  return {.type = std::vector(count, ParticleType::halo),
          .mass = std::vector<double>(count),
          .position = std::vector<Vector3d>(count),
          .velocity = std::vector<Vector3d>(count)};
}

InternalUnits units_for(const PointSurvey& survey, const Settings& settings) {
  Particles sample = at_origin(PointSurvey::samples);
  std::ranges::copy(survey.sample, sample.position.begin());
  sample.mass.front() = survey.sums.mass;
  return InternalUnits::suited_to(sample, settings);
}

bool are_alike(const InternalUnits& a, const InternalUnits& b) {
  return std::ranges::max({a.length / b.length, b.length / a.length, a.mass / b.mass, b.mass / a.mass}) <= 4;
}

}  // namespace

GravitySolver::GravitySolver(Device device)
    : device_(choose_device(device).device), exchange_(make_exchange(device_)) {}

void* GravitySolver::room_in(Staging& staging, std::size_t bytes) {
  if (staging.size() < bytes) staging = {exchange_->memory(), bytes};
  return staging.data();
}

ArrayView GravitySolver::on_device(ArrayView array, Staging& staging) {
  if (array.device == device_ || array.rows == 0) return array;
  const std::size_t bytes =
      bytes_of(array.element) * ((array.rows - 1) * array.row_stride + 2 * array.column_stride + 1);
  void* const copy = room_in(staging, bytes);
  exchange_->memory().upload(copy, array.data, bytes);
  array.data = copy;
  return array;
}

OutputArray GravitySolver::on_device(OutputArray array, std::size_t count, Staging& staging) {
  if (array.device != device_) array.data = room_in(staging, count * bytes_of(array.element));
  return array;
}

void GravitySolver::prepare(const GravityRequest& request, const PointSurvey& survey) {
  const std::size_t size = request.points.size();
  Settings settings;
  // The tolerances are fitted to points that lie as the mass does, but all targets may lie in the worst
  // places.
  settings.gravity.accuracy = request.accuracy / (request.points.targets.rows > 0 ? 2.5 : 1);
  settings.gravity.softening.fill(request.softening);
  const InternalUnits units = units_for(survey, settings);

  const bool is_new = !setup_ || setup_->places.size() != size || !are_alike(setup_->units, units);
  if (is_new) {
    setup_.reset();
    MemoryNeeds({size}, settings, device_).require();
    setup_ = std::make_unique<Setup>(
        Setup{units,
              settings.gravity,
              backend_maker(device_)(at_origin(size), units, Capacities::usual_for(size)),
              {exchange_->memory(), size},
              survey.sums.fingerprint});
    setup_->backend->stop_after_forces();
  }
  if (is_new || setup_->gravity.accuracy != settings.gravity.accuracy ||
      setup_->gravity.softening != settings.gravity.softening) {
    setup_->gravity = settings.gravity;
    setup_->backend->configure(setup_->units.convert(settings));
  }
}

void GravitySolver::evaluate(const PointSet& points, Pulls pulls, const FieldOutput& output,
                             const std::function<void()>& meanwhile) {
  constexpr int most_passes = 3;
  Backend& backend = *setup_->backend;
  for (passes_ = 1;; ++passes_, pulls = Pulls::found) {
    exchange_->load(points, setup_->units, pulls, backend);
    std::optional<primitives::Readback<FieldCheck>> stored;
    run_alone(backend, StepKind::refresh, [&] {
      stored = exchange_->store(output, setup_->places.data(), backend);
      meanwhile();
    });
    const FieldCheck check = stored->wait();
    if (check.first_broken != PointSums::none) {
      throw std::invalid_argument(
          name_of_point(points, check.first_broken) +
          " is at the same place as another point, which needs a softening above zero");
    }
    if (check.overrated <= check.tolerated || passes_ == most_passes) return;
  }
}

void GravitySolver::solve(const GravityRequest& request) {
  check_request(request);
  const PointSet& given = request.points;
  if (given.size() == 0) return;
  const PointSet points{on_device(given.positions, staging_[0]), on_device(given.masses, staging_[1]),
                        on_device(given.targets, staging_[2])};
  const PointSurvey survey = exchange_->survey(points);
  check_sums(points, survey.sums);

  const std::size_t rows = given.targets.rows > 0 ? given.targets.rows : given.size();
  const OutputArray accelerations = on_device(request.accelerations, 3 * rows, staging_[3]);
  const OutputArray potentials = on_device(request.potentials, rows, staging_[4]);
  try {
    prepare(request, survey);
    const double potential_unit = request.constant * setup_->units.mass / setup_->units.length;
    // A new set-up counts as a repeat: its pulls are infinite, which asks for a rough pass.
    const bool is_repeat =
        std::exchange(setup_->fingerprint, survey.sums.fingerprint) == survey.sums.fingerprint;
    evaluate(points, is_repeat ? Pulls::same : Pulls::found,
             {static_cast<Index>(given.size() - rows), accelerations, potentials,
              potential_unit / setup_->units.length, potential_unit},
             request.meanwhile);
  } catch (...) {
    setup_.reset();
    throw;
  }

  const auto fetch = [&](const OutputArray& wanted, const OutputArray& found, std::size_t count) {
    if (wanted.device != device_)
      exchange_->memory().download(wanted.data, found.data, count * bytes_of(wanted.element));
  };
  fetch(request.accelerations, accelerations, 3 * rows);
  fetch(request.potentials, potentials, rows);
}

}  // namespace starling::sim::detail
