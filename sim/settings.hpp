// The physical and numerical choices of a simulation, in the user's units.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <numbers>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "sim/particles/particles.hpp"
#include "sim/units/units.hpp"

namespace starling::sim {

/// How the particles' own gravity is found. With `none` they still feel the external field.
enum class GravityMethod : std::uint8_t { tree, direct, none };

struct GravitySettings {
  double constant = 1;     ///< G. Zero turns gravity off.
  double accuracy = 1e-3;  ///< The 99th percentile of the relative force error; 1e-5 to 1e-2.
  /// Plummer-equivalent lengths: a pair is Newtonian beyond 2.8 times the larger of its two. May be zero.
  std::array<double, particle_types> softening{};
  GravityMethod method = GravityMethod::tree;
  /// Between gas particles, the softening's support is the smoothing length wherever that is longer.
  bool adaptive = false;
  /// In an expanding universe, the most that each softening grows to in physical length. Zero for no limit.
  std::array<double, particle_types> physical_softening{};

  [[nodiscard]] bool is_mutual() const { return constant > 0 && method != GravityMethod::none; }
};

enum class GasKernel : std::uint8_t { cubic, wendland_c2, wendland_c4 };

/// With `materials` each particle has its own, which `Particles::extra["material"]` names by its ID.
enum class EquationOfState : std::uint8_t { ideal, isothermal, barotropic, materials };

/// `matrix` corrects the kernel's gradients, and keeps the viscosity from acting on smooth flows.
enum class GasScheme : std::uint8_t { standard, matrix };

/// More would make a cubic spline's particles pair up; fewer would bias the Wendland kernels' densities.
constexpr double usual_neighbours(GasKernel kernel) {
  return kernel == GasKernel::cubic ? 50 : kernel == GasKernel::wendland_c2 ? 100 : 200;
}

struct GasSettings {
  double gamma = 5.0 / 3.0;    ///< Above 1.
  double neighbours = 50;      ///< Kernel-weighted number inside the support; 16 to 512.
  double viscosity = 1;        ///< The largest alpha of the shock viscosity.
  double courant = 0.15;       ///< A step is at most 2 courant h / signal speed.
  double viscosity_floor = 0;  ///< The least alpha. From `viscosity` up it turns the switch off.
  double conduction = 1;
  GasKernel kernel = GasKernel::cubic;

  // Distances are from the external field's centre.
  EquationOfState eos = EquationOfState::ideal;
  double sound_speed = 0;         ///< sqrt(P / rho) of isothermal gas, at `sound_speed_radius`.
  double sound_speed_slope = 0;   ///< It falls as this power of the distance.
  double sound_speed_radius = 1;  ///< One in the user's units.
  double critical_density = 0;    ///< Above it barotropic gas stiffens to `gamma`.
  double cooling_beta = 0;        ///< Ideal gas cools in this many radians of its orbit. Zero for no cooling.

  GasScheme scheme = GasScheme::standard;

  double max_smoothing_length = 0;   ///< Zero sets no limit.
  bool corrects_interfaces = false;  ///< The densities where materials meet or end.
  double disc_alpha = 0;             ///< Shakura and Sunyaev's.

  /// The smoothing length over the mean distance between particles.
  [[nodiscard]] double spacings_in_reach() const {
    return std::cbrt(neighbours * 3 / (4 * std::numbers::pi));
  }
};

enum class Cooling : std::uint8_t { none, primordial, metals };

namespace detail {
struct BackgroundTable;
struct MetalTable;
struct MaterialTable;

/// Otherwise the energy follows from the density and the position, and heat is lost at once.
constexpr bool evolves_energy(EquationOfState eos) {
  return eos == EquationOfState::ideal || eos == EquationOfState::materials;
}
}  // namespace detail

/// One that is not built in, or that takes a built-in one's place. It has either parameters or a table.
struct Material {
  std::string name;
  std::uint64_t id = 0;
  std::vector<double> tillotson =
      {};  ///< rho0, a, b, A, B, u0, u_iv, u_cv, alpha, beta and C_V, in SI units.
  std::shared_ptr<const detail::MaterialTable> table = {};

  bool operator==(const Material&) const = default;
};

/// The Sun's mass fraction of metals, as Cloudy has it.
inline constexpr double solar_metallicity = 0.01295;

/// Radiative cooling of ideal gas. It needs `Settings::units`.
struct CoolingSettings {
  static constexpr const char* built_in = "built-in";

  Cooling kind = Cooling::none;
  std::string background = built_in;  ///< Or "none", or the file that `background_table` is from.
  std::string metals = built_in;      ///< Or the file that `metal_table` is from.
  std::shared_ptr<const detail::BackgroundTable> background_table = {};
  std::shared_ptr<const detail::MetalTable> metal_table = {};
  double redshift = 0;                     ///< Of those tables, in static space.
  double metallicity = solar_metallicity;  ///< Of particles that come with none of their own.
  double temperature_floor = 10;           ///< In kelvin.
  double pressure_floor = 10;  ///< How many kernels' masses a Jeans mass must hold. Zero for no floor.

  [[nodiscard]] bool is_on() const { return kind != Cooling::none; }
};

enum class Feedback : std::uint8_t { none, stochastic, dump };

/// Star formation and supernovae. They need `Settings::units`.
struct StarSettings {
  double efficiency = 0;  ///< The share of dense gas that turns into stars in a free-fall time.
  double threshold = 10;  ///< In hydrogen nuclei in a cubic centimetre.
  Feedback feedback = Feedback::stochastic;
  double supernova_energy = 1e51;  ///< In erg.
  double mass_per_supernova = 91;  ///< In solar masses.
  double delay = 5;                ///< In Myr.
  double heating = 3.16e7;         ///< In kelvin.
  double returned_mass = 0.163;    ///< This and the next are shares of a star's mass.
  double metal_yield = 0.029;
  std::uint64_t seed = 1;
};

/// Particles of the sink type swallow gas if the radius is above zero.
struct SinkSettings {
  double radius = 0;
  double density = 0;  ///< Gas this dense may form one. Zero for never.
  bool merge = false;  ///< Whether a sink swallows lighter ones that are bound to it.
};

/// As `TimeSettings::levels`, it lets each step take as many as pay.
inline constexpr std::uint64_t automatic_levels = 0;

struct TimeSettings {
  double accuracy = 0.025;  ///< Scales all steps but the Courant step; see docs/methods/time.md.
  double max_step = 0;      ///< Zero sets no limit.
  /// How many step lengths, each half of the last, a step starts with. With 1 all particles share one.
  std::uint64_t levels = 1;
  bool is_backwards = false;  ///< Fixed for the life of a simulation, which must then have no gas.

  [[nodiscard]] bool may_use_levels() const { return levels != 1; }

  /// Whether the run comes to `time` first. Infinity stands for never, whichever way it goes.
  [[nodiscard]] bool is_before(double time, double other) const {
    constexpr double never = std::numeric_limits<double>::infinity();
    return is_backwards && time != never && other != never ? time > other : time < other;
  }
  [[nodiscard]] double sooner(double time, double other) const {
    return is_before(other, time) ? other : time;
  }
};

inline constexpr std::uint64_t most_time_levels = 24;

/// A periodic axis runs from zero to its size. Mutual gravity needs all three axes periodic, or none.
struct BoxSettings {
  Vector3d size{};
  std::array<bool, 3> periodic{};

  [[nodiscard]] bool is_open() const { return periodic == std::array<bool, 3>{}; }

  /// Zero in open space.
  [[nodiscard]] double longest_periodic_side() const {
    return std::max({periodic[0] ? size.x : 0, periodic[1] ? size.y : 0, periodic[2] ? size.z : 0});
  }
};

/// Files store a kind as its place here. docs/fields.md has their potentials.
enum class FieldKind : std::uint8_t {
  none,
  point,
  hernquist,
  nfw,
  isochrone,
  miyamoto_nagai,
  logarithmic,
  power_law,
  bar,
  table
};

namespace detail {
struct PotentialTable;
}

/// A rigid potential that may move, turn and grow. Each kind heeds only some of the first members.
struct ExternalField {
  std::string name = {};
  FieldKind kind = FieldKind::none;
  double mass = 0;
  double radius = 0;
  double height = 0;
  double width = 0;
  double speed = 0;
  double slope = 0;
  Vector3d axes{1, 1, 1};
  /// A table reaches to `radius`, is even within `height`, and is in units of `speed` squared.
  std::shared_ptr<const detail::PotentialTable> table = {};

  Vector3d position{};  ///< This, the velocity and the rotation are at t = 0.
  Vector3d velocity{};
  Vector3d rotation{};       ///< Degrees about x, then y, then z.
  double pattern_speed = 0;  ///< About its own z axis, in radians.
  std::vector<double> path_times = {};
  std::vector<double> path = {};  ///< x, y and z at each time, in place of the position and the velocity.
  std::vector<double> growth_times = {};
  std::vector<double> growth = {};  ///< The factor on its potential at each time.
  /// Of a satellite, whose path a scene finds. The frame is then its host's, which it pulls along.
  double orbit_time = 0;
  bool has_friction = false;

  [[nodiscard]] bool changes() const {
    return velocity != Vector3d{} || pattern_speed != 0 || !path.empty() || !growth.empty();
  }
};

/// Potentials, which add up. One with no mass is absent.
struct ExternalSettings {
  struct Sphere {
    double mass = 0;
    double radius = 0;
  };
  struct Disc {
    double mass = 0;
    double radius = 0;
    double height = 0;
  };

  Vector3d centre{};
  Sphere point{};         ///< -G mass / sqrt(r² + radius²). The radius may be zero.
  Sphere hernquist{};     ///< -G mass / (r + radius)
  Sphere nfw{};           ///< -G mass ln(1 + r / radius) / r, so the mass is 4 pi rho_0 radius³.
  Disc miyamoto_nagai{};  ///< -G mass / sqrt(R² + (radius + sqrt(z² + height²))²). The radius may be zero.
  Vector3d uniform{};     ///< An acceleration.
  Sphere isochrone{};     ///< -G mass / (radius + sqrt(r² + radius²))
  std::vector<ExternalField> fields = {};
  double friction = 0;  ///< The Coulomb logarithm of the dynamical friction on each particle.

  /// Calls visit(name, sphere) for those that need a radius.
  template <class Self, class Visit>
  static void for_each_halo(Self& external, const Visit& visit) {
    visit("hernquist", external.hernquist);
    visit("nfw", external.nfw);
    visit("isochrone", external.isochrone);
  }

  [[nodiscard]] double mass() const {
    double sum = point.mass;
    for_each_halo(*this, [&](const char* /*name*/, const Sphere& halo) { sum += halo.mass; });
    for (const ExternalField& field : fields) sum += field.mass;
    return sum + miyamoto_nagai.mass;
  }
  [[nodiscard]] bool has_wells() const { return mass() > 0 || !fields.empty(); }
  [[nodiscard]] bool is_present() const { return has_wells() || uniform != Vector3d{}; }
  [[nodiscard]] bool keeps_energy() const {
    return friction == 0 && std::ranges::none_of(fields, &ExternalField::changes);
  }
};

/// A universe that expands if it has matter. Its time is then the scale factor a, and
/// `TimeSettings::max_step` is in ln a. Particles are as in GADGET's files: comoving, with peculiar
/// velocities over the root of a, and physical energies.
struct CosmologySettings {
  double omega_matter = 0;
  double omega_baryon = 0;  ///< A part of the matter.
  double omega_lambda = 0;
  double omega_radiation = 0;
  double h = 1;
  double w0 = -1;  ///< The dark energy has w = w0 + wa (1 - a).
  double wa = 0;
  double hubble = 0;  ///< H0, in the user's units.

  [[nodiscard]] bool expands() const { return omega_matter > 0; }
};

struct Settings {
  GravitySettings gravity;
  GasSettings gas;
  TimeSettings time;
  BoxSettings box;
  ExternalSettings external;
  SinkSettings sinks;
  CosmologySettings cosmology = {};
  CoolingSettings cooling = {};
  StarSettings stars = {};
  Units units = {};  ///< What the numbers mean to atoms and stars. Zero if nothing.
  std::vector<Material> materials = {};

  [[nodiscard]] bool has_subgrid_physics() const { return cooling.is_on() || stars.efficiency > 0; }
};

/// A structured binding of Settings has its first six members, however many more it gains.
template <std::size_t place, class Some>
  requires std::is_same_v<std::remove_cvref_t<Some>, Settings>
auto& get(Some&& all) {  // NOLINT(cppcoreguidelines-missing-std-forward)
  return std::get<place>(std::tie(all.gravity, all.gas, all.time, all.box, all.external, all.sinks));
}

}  // namespace starling::sim

template <>
struct std::tuple_size<starling::sim::Settings> : std::integral_constant<std::size_t, 6> {};

template <std::size_t place>
struct std::tuple_element<place, starling::sim::Settings>
    : std::remove_reference<decltype(starling::sim::get<place>(std::declval<starling::sim::Settings&>()))> {};
