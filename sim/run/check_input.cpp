#include "sim/run/check_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "sim/gravity/pairs/pair_force.hpp"
#include "sim/materials/catalogue.hpp"
#include "sim/particles/columns.hpp"
#include "sim/particles/periodic_box.hpp"
#include "sim/particles/slices.hpp"
#include "sim/particles/types.hpp"
#include "sim/time/expansion.hpp"

namespace starling::sim::detail {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw std::runtime_error(rule);
}

constexpr const char* lack_of_units =
    "cooling and stars need to know what the numbers mean: give units.length, units.mass and units.velocity";

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }
bool is_finite(const Vector3d& vector) { return std::isfinite(dot(vector, vector)); }

const char* fault_of(const Particles& particles, std::size_t i) {
  if (static_cast<std::size_t>(particles.type[i]) >= particle_types) return "an unknown type";
  if (!is_finite(particles.position[i])) return "a position that is not finite";
  if (!is_finite(particles.velocity[i])) return "a velocity that is not finite";
  if (!is_amount(particles.mass[i])) return "a mass that is negative or not finite";
  if (particles.type[i] != ParticleType::gas) return nullptr;
  if (particles.mass[i] == 0) return "no mass, which gas needs";
  if (particles.internal_energy.size() != particles.size()) return "no internal energy, which gas needs";
  return is_amount(particles.internal_energy[i]) ? nullptr
                                                 : "an internal energy that is negative or not finite";
}

void check_box(const Settings& settings) {
  const auto [x, y, z] = settings.box.size;
  const std::array sides{x, y, z};
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    require(!settings.box.periodic[axis] || (is_amount(sides[axis]) && sides[axis] > 0),
            "a periodic axis needs a box.size above zero");
  }
  if (settings.box.is_open() || !settings.gravity.is_mutual()) return;
  require(settings.box.periodic == std::array{true, true, true},
          R"(gravity needs box.periodic on all three axes or none; gravity.method = "none" turns it off)");
  require(std::ranges::max(sides) <= 8 * std::ranges::min(sides),
          "with gravity, the longest side of a periodic box may be at most 8 times the shortest");
  require(std::ranges::max(Supports<double>::from(settings.gravity).of_type) < std::ranges::min(sides) / 2,
          "2.8 times gravity.softening must be less than half the shortest side of a periodic box");
}

void check_gas(const Settings& settings) {
  const GasSettings& gas = settings.gas;
  require(gas.gamma > 1 && gas.neighbours >= 16, "gas needs a gamma above 1 and at least 16 neighbours");
  require(gas.kernel == GasKernel::cubic || gas.neighbours >= 32,
          "a Wendland kernel needs a gas.neighbours of at least 32");
  require(std::ranges::all_of(std::array{gas.viscosity_floor, gas.conduction, gas.sound_speed,
                                         gas.critical_density, gas.cooling_beta, gas.max_smoothing_length,
                                         gas.disc_alpha, settings.sinks.radius, settings.sinks.density},
                              is_amount) &&
              std::isfinite(gas.sound_speed_slope),
          "the settings of the gas and the sinks must be finite and not negative");
  require(gas.disc_alpha == 0 || (gas.scheme == GasScheme::standard && settings.box.is_open()),
          R"(gas.disc_alpha needs open space and gas.scheme = "standard")");
  require(evolves_energy(gas.eos) || gas.sound_speed > 0,
          "isothermal and barotropic gas need a gas.sound_speed above zero");
  require(gas.eos != EquationOfState::barotropic || gas.critical_density > 0,
          "barotropic gas needs a gas.critical_density above zero");
  require(gas.cooling_beta == 0 || gas.eos == EquationOfState::ideal,
          R"(gas.cooling_beta needs gas.eos = "ideal")");
  require(settings.sinks.density == 0 || settings.sinks.radius > 0,
          "sinks.density needs a sinks.radius above zero");
  require(settings.sinks.radius == 0 || settings.gravity.is_mutual(),
          "sinks need gravity; sinks.radius = 0 turns them off");
  require(4 * settings.sinks.radius < PeriodicBox::from(settings.box).shortest_period(),
          "sinks.radius must be less than a quarter of the shortest side of a periodic box");
}

void check_rock_and_ice(const Settings& settings) {
  const GasSettings& gas = settings.gas;
  if (gas.eos != EquationOfState::materials)
    return require(!gas.corrects_interfaces, R"(gas.correct_interfaces needs gas.eos = "materials")");
  check_materials(settings.materials);
  require(settings.units.length > 0,
          "materials need to know what the numbers mean: give units.length, units.mass and units.velocity");
  require(gas.conduction == 0,
          "materials need gas.conduction = 0, since their energies differ at one temperature");
  require(gas.scheme == GasScheme::standard && gas.disc_alpha == 0 && settings.sinks.radius == 0 &&
              settings.stars.efficiency == 0,
          "materials cannot be used with the matrix scheme, gas.disc_alpha, sinks or star formation");
  require(!gas.corrects_interfaces || gas.kernel == GasKernel::cubic,
          R"(gas.correct_interfaces needs gas.kernel = "cubic")");
}

void require_known_materials(const Particles& particles, const Settings& settings) {
  const auto column = particles.extra.find("material");
  if (column == particles.extra.end() || column->second.size() != particles.size()) return;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const auto id = static_cast<std::uint64_t>(column->second[i]);
    if (particles.type[i] != ParticleType::gas || id == ideal_gas_id) continue;
    const char* const fault =
        settings.gas.eos != EquationOfState::materials ? R"(needs gas.eos = "materials")"
        : is_available(id, settings.materials)         ? nullptr
                                                       : "no [material.NAME] of this run defines";
    if (fault != nullptr)
      throw std::runtime_error(
          fmt::format("particle {} is of material {}, which {}", particles.id[i], id, fault));
  }
}

void require_heatable_gas(const Settings& settings) {
  require(settings.gas.eos == EquationOfState::ideal || settings.stars.feedback == Feedback::none,
          R"(only gas.eos = "ideal" can be heated; stars.feedback = "none" turns supernovae off)");
}

void check_subgrid(const Settings& settings) {
  const CoolingSettings& cooling = settings.cooling;
  const StarSettings& stars = settings.stars;
  require(std::ranges::all_of(std::array{cooling.redshift, cooling.metallicity, cooling.temperature_floor,
                                         cooling.pressure_floor, stars.efficiency, stars.threshold,
                                         stars.supernova_energy, stars.mass_per_supernova, stars.delay,
                                         stars.heating, stars.returned_mass, stars.metal_yield},
                              is_amount),
          "the settings of cooling and stars must be finite and not negative");
  require(cooling.temperature_floor >= 1 && stars.mass_per_supernova > 0,
          "gas.temperature_floor must be at least 1 K, and stars.mass_per_supernova above zero");
  require(stars.metal_yield <= stars.returned_mass && stars.returned_mass < 1,
          "stars.metal_yield is a part of stars.returned_mass, which must be below 1");
  require(!cooling.is_on() || (settings.gas.eos == EquationOfState::ideal && settings.gas.cooling_beta == 0),
          R"(gas.cooling needs gas.eos = "ideal", and no gas.cooling_beta)");
  require(
      !cooling.is_on() || ((cooling.background == "none" || cooling.background == CoolingSettings::built_in ||
                            cooling.background_table) &&
                           (cooling.metals == CoolingSettings::built_in || cooling.metal_table)),
      "gas.background or gas.metal_table names a file that has not been read");
  require(!settings.has_subgrid_physics() || settings.units.length > 0, lack_of_units);
  if (stars.efficiency == 0) return;
  require(!settings.gravity.is_mutual() || settings.gravity.softening[index_of(ParticleType::star)] > 0 ||
              settings.gravity.softening[index_of(ParticleType::gas)] == 0,
          "stars that form need a gravity.softening.star above zero, as the gas has");
  require(settings.gravity.constant > 0, "stars.efficiency needs G above zero, for the free-fall time");
  require_heatable_gas(settings);
}

bool has_any(const Particles& particles, const char* field, bool (*holds)(double)) {
  const auto column = particles.extra.find(field);
  return particles.ranks.any(column != particles.extra.end() && std::ranges::any_of(column->second, holds));
}

void check_cosmology(const Settings& settings) {
  const Expansion expansion = expansion_of(settings);
  require(std::ranges::all_of(settings.gravity.physical_softening, is_amount),
          "gravity.physical_softening must be finite and not negative");
  if (!expansion.is_on()) return;
  require(std::isnormal(settings.cosmology.hubble) && settings.cosmology.hubble > 0,
          "an expanding universe needs a Hubble constant");
  for (int step = -70; step <= 0; ++step)
    require(expansion.rate(std::exp(step / 10.0)) > 0,
            "with these cosmology keys the universe does not expand all the way to today");
  require(!settings.time.is_backwards, "an expanding universe cannot run backwards");
  require(settings.box.periodic == std::array{true, true, true},
          "an expanding universe needs box.periodic on all three axes");
  require(expansion.longest_step <= 0.1,
          "in an expanding universe time.max_step is in ln a, and may be at most 0.1");
  require(settings.gas.eos == EquationOfState::ideal && settings.gas.cooling_beta == 0 &&
              settings.sinks.radius == 0 && !settings.external.is_present(),
          "an expanding universe has only ideal gas, with no gas.cooling_beta, sinks or external fields");
}

void check_field(const ExternalField& field) {
  const auto needs = [&](bool holds, const char* what) {
    if (!holds) throw std::runtime_error(fmt::format("field.{} needs {}", field.name, what));
  };
  using enum FieldKind;
  const FieldKind kind = field.kind;
  const auto are_finite = [](const auto& numbers) {
    return std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); });
  };
  needs(std::ranges::all_of(std::array{field.mass, field.radius, field.height, field.width, field.speed},
                            is_amount) &&
            std::ranges::all_of(std::array{field.position, field.velocity, field.rotation}, is_finite) &&
            std::isfinite(field.pattern_speed) && are_finite(field.path) &&
            std::ranges::all_of(field.growth, is_amount),
        "finite numbers, and no negative mass, size or growth");
  needs(field.radius > 0 || kind == point || kind == miyamoto_nagai, "a radius above zero");
  needs(field.height > 0 || (kind != miyamoto_nagai && kind != bar), "a height above zero");
  needs(field.slope >= 0 && field.slope < 2, "a slope from 0 to below 2");
  needs(std::min({field.axes.x, field.axes.y, field.axes.z}) > 0 && is_finite(field.axes), "axes above zero");
  needs(kind != table || field.table != nullptr, "a file");
  const auto fit = [&](const std::vector<double>& times, const std::vector<double>& values,
                       std::size_t each) {
    return times.size() != 1 && values.size() == each * times.size() && are_finite(times) &&
           std::ranges::adjacent_find(times, std::greater_equal{}) == times.end();
  };
  needs(fit(field.path_times, field.path, 3),
        "two or more rising path_times, and x, y and z for each in its path");
  needs(fit(field.growth_times, field.growth, 1),
        "two or more rising growth_times, and a factor for each in its growth");
}

}  // namespace

void check_input(const ExternalSettings& external) {
  std::ranges::for_each(external.fields, check_field);
  require(is_amount(external.friction), "external.friction must be finite and not negative");
  constexpr const char* rule = "the external field must be finite, and its masses and lengths not negative";
  const ExternalSettings::Disc& disc = external.miyamoto_nagai;
  require(is_finite(external.centre) && is_finite(external.uniform) &&
              std::ranges::all_of(
                  std::array{external.point.mass, external.point.radius, disc.mass, disc.radius, disc.height},
                  is_amount),
          rule);
  require(disc.mass == 0 || disc.height > 0,
          "external.miyamoto_nagai.mass needs an external.miyamoto_nagai.height above zero");
  ExternalSettings::for_each_halo(external, [&](const char* name, const ExternalSettings::Sphere& halo) {
    require(is_amount(halo.mass) && is_amount(halo.radius), rule);
    require(halo.mass == 0 || halo.radius > 0,
            fmt::format("external.{0}.mass needs an external.{0}.radius above zero", name).c_str());
  });
}

void check_input(const Particles& particles) {
  particles.ranks.agree_on([&] {
    const std::size_t size = particles.size();
    require(size <= most_particles, "a simulation holds at most 2^29 particles");
    require(particles.id.size() == size && particles.mass.size() == size &&
                particles.position.size() == size && particles.velocity.size() == size,
            "every particle needs a type, an ID, a mass, a position and a velocity");
    require(std::isfinite(particles.time), "the time must be finite");
    for (std::size_t i = 0; i < size; ++i) {
      if (const char* fault = fault_of(particles, i)) {
        throw std::runtime_error(fmt::format("particle {} has {}", particles.id[i], fault));
      }
    }
    check_extra_fields(particles);
  });
}

void check_together(const Particles& particles, const Settings& settings) {
  require(!settings.time.is_backwards || !types_in(particles)[index_of(ParticleType::gas)],
          "gas cannot run backwards, since its shocks cannot be undone");
  require(settings.units.length > 0 || !has_extra(particles, "supernova_delay"), lack_of_units);
  if (has_any(particles, "supernova_delay", [](double delay) { return delay > 0; }))
    require_heatable_gas(settings);
  // Other codes' diffusion can leave a trace below zero, which counts as none.
  require(
      settings.cooling.kind != Cooling::metals ||
          !has_any(particles, "metallicity", [](double share) { return share < -1e-3 || share > 1; }),
      R"(gas.cooling = "metals" needs metallicities that are shares of the mass, from 0 to 1, and neither logarithms nor in units of the Sun's)");
  particles.ranks.agree_on([&] { require_known_materials(particles, settings); });
  if (!settings.cosmology.expands()) return;
  require(particles.time > 0,
          "in an expanding universe the time is the scale factor, which must be above zero");
  const auto is_softened = [&](ParticleType type) {
    return settings.gravity.softening[static_cast<std::size_t>(type)] > 0;
  };
  require(!settings.gravity.is_mutual() ||
              !particles.ranks.any(!std::ranges::all_of(particles.type, is_softened)),
          "in an expanding universe every particle needs a gravity.softening above zero");
}

void check_input(const Settings& settings) {
  require(std::ranges::all_of(settings.gravity.softening, is_amount) &&
              is_amount(settings.gravity.constant) && is_amount(settings.gas.viscosity) &&
              is_amount(settings.time.max_step),
          "G, the softening, the viscosity and the largest step must be finite and not negative");
  require(settings.gravity.accuracy > 0 && settings.time.accuracy > 0 && settings.gas.courant > 0,
          "the accuracies and the Courant factor must be positive");

  require(settings.time.levels <= most_time_levels, "time.levels must be from 1 to 24, or auto");
  check_box(settings);
  check_gas(settings);
  check_rock_and_ice(settings);
  check_subgrid(settings);
  check_cosmology(settings);
  check_input(settings.external);
}

}  // namespace starling::sim::detail
