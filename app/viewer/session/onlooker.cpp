#include "app/viewer/session/onlooker.hpp"

#include <algorithm>

namespace starling::app {

Onlooker::Onlooker(const sim::Scene& scene) {
  status_.scene = std::make_shared<const sim::Scene>(scene);
  status_.settings = scene.settings;
  offered_ = status_;
}

void Onlooker::show(const sim::Simulation& simulation,
                    const std::optional<sim::detail::ParticleView>& particles) {
  const sim::StepReport& report = simulation.report();
  if (!last_step_) history_.begin(report, 0, !simulation.settings().box.is_open());
  if (report.step > last_step_.value_or(report.step)) {
    stride_ = report.step - last_step_.value_or(0);
    step_seconds_ = seconds_since(last_shown_) / static_cast<double>(stride_);
    history_.add(report);
  }
  last_step_ = report.step;
  last_shown_ = Clock::now();
  if (!particles) return;

  const sim::detail::ParticleView& view = *particles;
  if (!copy_) copy_ = render::make_particle_copy(view.device);
  if (view.numbered != particles_.numbered) ++offered_.casts;
  particles_ = copy_->hold(view);
  offered_.census = {{}, {}, false};
  offered_.census
      .counts[index_of(view.density != nullptr ? sim::ParticleType::gas : sim::ParticleType::halo)] =
      view.count;
  offered_.settings = simulation.settings();
  offered_.report = report;
  offered_.time = report.time;
  if (offered_.settings.cosmology.expands()) offered_.redshift = (1 / report.time) - 1;
  offered_.history = history_;
  ++offered_.revision;
  is_ready_ = true;
}

std::uint64_t Onlooker::steps_between_looks() const {
  const double seconds = is_seen_ ? 1.0 / 40 : 0.25;
  return static_cast<std::uint64_t>(
      std::clamp(seconds / step_seconds_, 1.0, 4.0 * static_cast<double>(stride_)));
}

bool Onlooker::collect() {
  if (!is_ready_) return false;
  status_ = offered_;
  return true;
}

}  // namespace starling::app
