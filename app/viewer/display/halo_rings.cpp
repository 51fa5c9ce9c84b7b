#include "app/viewer/display/halo_rings.hpp"

#include <algorithm>
#include <utility>

#include "sim/measure/measure.hpp"

namespace starling::app {
namespace {

std::vector<HaloRings::Ring> find_rings(const sim::Particles& particles, const sim::Settings& settings,
                                        sim::Device device) {
  const sim::detail::Table table =
      sim::detail::find_haloes({particles, settings, true, device}, {.most_haloes = HaloRings::most}).table;
  const std::vector x = table.column("centre_x");
  const std::vector y = table.column("centre_y");
  const std::vector z = table.column("centre_z");
  std::vector<HaloRings::Ring> rings;
  for (std::size_t i = 0; const double radius : table.column("r200m")) {
    rings.push_back({{x[i], y[i], z[i]}, radius});
    ++i;
  }
  return rings;
}

}  // namespace

void HaloRings::hear(const SessionStatus& status, sim::Device device) {
  is_offered_ = status.redshift && !status.settings.box.is_open() &&
                (!status.census.knows_types || status.census.counts[index_of(sim::ParticleType::halo)] > 0);
  settings_ = status.settings;
  device_ = device;
  const Moment before = std::exchange(now_, {status.revision, status.casts, status.time});
  if (!before.leads_to(now_)) rings_.clear();
}

bool HaloRings::is_due() const {
  return is_offered_ && is_wanted && !search_.valid() && sought_.revision != now_.revision &&
         Clock::now() >= next_;
}

void HaloRings::seek(sim::Particles particles) {
  sought_ = now_;
  begun_ = Clock::now();
  particles.time = now_.time;
  search_ = std::async(std::launch::async, find_rings, std::move(particles), settings_, device_);
}

std::string HaloRings::collect() {
  if (!search_.valid() || search_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return {};
  next_ = Clock::now() + 3 * (Clock::now() - begun_);
  try {
    std::vector<Ring> found = search_.get();
    if (sought_.leads_to(now_)) rings_ = std::move(found);
    return {};
  } catch (const std::exception& fault) {
    is_wanted = false;
    return std::string("Haloes cannot be marked: ") + fault.what();
  }
}

}  // namespace starling::app
