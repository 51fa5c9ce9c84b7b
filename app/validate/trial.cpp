#include "app/validate/trial.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace starling::app {
namespace {

using sim::Vector3d;

/// Heat counts, since pressure forces that cancel are rounded like any others.
double typical_momentum(const sim::Particles& particles, std::size_t i) {
  return particles.mass[i] *
         std::sqrt(dot(particles.velocity[i], particles.velocity[i]) + particles.internal_energy[i]);
}

std::vector<std::string> joined(std::vector<std::string> first, const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Trial::Trial(const std::string& scene, std::vector<std::string> keys, const Conditions& conditions)
    : scene_(sim::load_scene(scene, joined(std::move(keys), conditions.overrides))),
      simulation_(scene_.particles, scene_.settings, conditions.device),
      start_(simulation_.report()) {}

void Trial::advance_to(double time) {
  simulation_.advance({.time = time}, [&](const sim::StepReport& now) {
    energy_drift_ = std::max(energy_drift_, std::abs((now.total_energy() / start_.total_energy()) - 1));
    momentum_change_ = std::max(momentum_change_, length(now.momentum - start_.momentum));
    angular_momentum_change_ =
        std::max(angular_momentum_change_, length(now.angular_momentum - start_.angular_momentum));
    return true;
  });
}

double Trial::momentum_drift() const {
  const sim::Particles now = particles();
  double scale = 0;
  for (std::size_t i = 0; i < now.size(); ++i) scale += typical_momentum(now, i);
  return momentum_change_ / scale;
}

double Trial::angular_momentum_drift() const {
  const sim::Particles now = particles();
  double scale = 0;
  for (std::size_t i = 0; i < now.size(); ++i) scale += length(now.position[i]) * typical_momentum(now, i);
  return angular_momentum_change_ / scale;
}

/// project(position) gives the place, and the direction of the velocity.
template <class Project>
std::vector<Sample> Trial::samples(double low, double high, const Project& project) const {
  const sim::Particles now = particles();
  const std::vector<double>& pressure = now.extra.at("pressure");
  std::vector<Sample> found;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const auto [place, direction] = project(now.position[i]);
    if (now.type[i] != sim::ParticleType::gas || !(place > low && place < high)) continue;
    found.push_back(
        {place, {now.density[i], dot(now.velocity[i], direction) / length(direction), pressure[i]}});
  }
  if (found.empty()) throw std::runtime_error(scene_.name + " has too few particles to compare");
  return found;
}

std::vector<Sample> Trial::along_x(double low, double high) const {
  return samples(low, high, [](const Vector3d& at) { return std::pair{at.x, Vector3d{1, 0, 0}}; });
}

std::vector<Sample> Trial::along_radius(const Vector3d& centre, double high) const {
  return samples(0, high, [&](const Vector3d& at) { return std::pair{length(at - centre), at - centre}; });
}

std::vector<Sample> Trial::around_axis(const Vector3d& centre, double high) const {
  return samples(0, high, [&](const Vector3d& at) {
    const Vector3d around = cross(Vector3d{0, 0, 1}, at - centre);
    return std::pair{length(around), around};
  });
}

double mean_error(const std::vector<Sample>& samples, const Answer& answer, Quantity quantity) {
  double sum = 0;
  for (const Sample& sample : samples)
    sum += std::abs(sample.state.*quantity - answer(sample.place).*quantity);
  return sum / static_cast<double>(samples.size());
}

std::vector<Point> binned(const std::vector<Sample>& samples, Quantity quantity, double width) {
  std::map<std::int64_t, Vector3d> bins;  // sums of the place, the quantity and one
  for (const Sample& sample : samples) {
    bins[static_cast<std::int64_t>(sample.place / width)] += {sample.place, sample.state.*quantity, 1};
  }
  std::vector<Point> means;
  means.reserve(bins.size());
  for (const auto& [bin, sum] : bins) means.push_back({sum.x / sum.z, sum.y / sum.z});
  return means;
}

double convergence_order(const std::vector<Point>& errors) {
  double middle = 0;
  for (const Point& error : errors) middle += std::log(error.x) / static_cast<double>(errors.size());
  double rise = 0;
  double run = 0;
  for (const Point& error : errors) {
    rise += (std::log(error.x) - middle) * std::log(error.y);
    run += std::pow(std::log(error.x) - middle, 2);
  }
  return -rise / run;
}

Graph profile(const std::vector<Sample>& samples, const Answer& answer, Quantity quantity,
              const std::string& coordinate) {
  constexpr std::size_t most_dots = 800;
  const auto [first, last] = std::ranges::minmax(samples, {}, &Sample::place);
  // One particle from each stretch of the coordinate, so that sparse parts show too.
  std::map<std::size_t, Point> chosen;
  for (std::size_t turn = 0; turn < samples.size(); ++turn) {
    // Knuth's multiplicative hash visits the samples in a scattered order.
    const Sample& sample = samples[turn * 2654435761U % samples.size()];
    chosen.try_emplace(static_cast<std::size_t>(most_dots * sample.place / last.place),
                       Point{sample.place, sample.state.*quantity});
  }
  Series dots{"particles", Stroke::dots, {}};
  for (const auto& [stretch, point] : chosen) dots.points.push_back(point);
  Series line{"answer", Stroke::reference, {}};
  for (const double place : sim::evenly_spaced(first.place, last.place, 400))
    line.points.push_back({place, answer(place).*quantity});
  return {coordinate,
          quantity == &GasState::density    ? "density"
          : quantity == &GasState::velocity ? "velocity"
                                            : "pressure",
          {dots, line}};
}

std::vector<Graph> profiles(const std::vector<Sample>& samples, const Answer& answer,
                            const std::string& coordinate) {
  return {profile(samples, answer, &GasState::density, coordinate),
          profile(samples, answer, &GasState::velocity, coordinate),
          profile(samples, answer, &GasState::pressure, coordinate)};
}

}  // namespace starling::app
