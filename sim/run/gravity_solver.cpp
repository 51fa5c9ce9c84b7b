#include "sim/run/gravity_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "sim/memory_needs.hpp"
#include "sim/run/backends.hpp"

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
  require(std::isfinite(request.G) && request.G >= 0, "G must be finite and not negative");
}

std::string name_of_point(const PointSet& points, Index i) {
  const std::size_t sources = points.positions.rows;
  return i < sources ? fmt::format("positions[{}]", i) : fmt::format("targets[{}]", i - sources);
}

void check_sums(const PointSet& points, const PointSums& sums) {
  if (sums.first_bad_position != no_point) {
    throw std::invalid_argument(name_of_point(points, sums.first_bad_position) + " is not finite");
  }
  if (sums.first_bad_mass != no_point) {
    throw std::invalid_argument(fmt::format("masses[{}] is negative or not finite", sums.first_bad_mass));
  }
}

InternalUnits units_for(const PointSurvey& survey, const Settings& settings) {
  constexpr std::size_t count = PointSurvey::samples;
  Particles sample{.type = std::vector(count, ParticleType::halo),
                   .mass = std::vector<double>(count),
                   .position = {std::begin(survey.sample), std::end(survey.sample)},
                   .velocity = std::vector<Vector3d>(count)};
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

OutputArray GravitySolver::on_device(OutputArray array, std::size_t count, Staging& staging) {
  if (array.device != device_) array.data = room_in(staging, count * bytes_of(array.element));
  return array;
}

void GravitySolver::prepare(const GravityRequest& request, const PointSurvey& survey) {
  const auto size = static_cast<Index>(request.points.size());
  Settings settings;
  // The tolerances are fitted to points that lie as the mass does, but all targets may lie in the worst
  // places.
  settings.gravity.accuracy = request.accuracy / (request.points.targets.rows > 0 ? 2.5 : 1);
  settings.gravity.softening.fill(request.softening);
  const InternalUnits units = units_for(survey, settings);

  const bool is_new = !setup_ || setup_->points != size || !are_alike(setup_->units, units);
  if (is_new) {
    setup_.reset();
    MemoryNeeds({size}, settings, device_).require();
    setup_ = std::make_unique<Setup>(
        Setup{units, settings.gravity, size,
              backends_on(device_).point_gravity(size, Capacities::usual_for(size), Checks::off),
              survey.sums.fingerprint});
  }
  if (is_new || setup_->gravity.accuracy != settings.gravity.accuracy ||
      setup_->gravity.softening != settings.gravity.softening) {
    setup_->gravity = settings.gravity;
    setup_->backend->configure(setup_->units.convert(settings));
  }
}

void GravitySolver::evaluate(const GravityJob& job, MacGuess guess, const std::function<void()>& meanwhile) {
  constexpr int most_passes = 3;
  for (passes_ = 1;; ++passes_, guess = MacGuess::found) {
    const GravityCheck check = setup_->backend->evaluate(job, guess, meanwhile);
    if (check.first_broken != no_point) {
      throw std::invalid_argument(
          name_of_point(job.points, check.first_broken) +
          " is at the same place as another point, which needs a softening above zero");
    }
    if (check.overrated <= check.tolerated || passes_ == most_passes) return;
  }
}

void GravitySolver::solve(const GravityRequest& request) {
  check_request(request);
  const PointSet& given = request.points;
  if (given.size() == 0) return;
  const PointSet points{exchange_->on_device(given.positions, staging_[0]),
                        exchange_->on_device(given.masses, staging_[1]),
                        exchange_->on_device(given.targets, staging_[2])};
  const PointSurvey survey = exchange_->survey(points);
  check_sums(points, survey.sums);

  const std::size_t rows = given.targets.rows > 0 ? given.targets.rows : given.size();
  const OutputArray accelerations = on_device(request.accelerations, 3 * rows, staging_[3]);
  const OutputArray potentials = on_device(request.potentials, rows, staging_[4]);
  try {
    prepare(request, survey);
    // A new set-up counts as a repeat: its guesses are infinite, which asks for a pass with a geometric MAC.
    const bool is_repeat =
        std::exchange(setup_->fingerprint, survey.sums.fingerprint) == survey.sums.fingerprint;
    evaluate({points, survey.sums.bounds, setup_->units, request.G, static_cast<Index>(given.size() - rows),
              accelerations, potentials},
             is_repeat ? MacGuess::same : MacGuess::found, request.meanwhile);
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
