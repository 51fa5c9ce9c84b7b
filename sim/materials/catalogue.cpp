#include "sim/materials/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/units/temperature.hpp"

namespace starling::sim::detail {
namespace {

// SWIFT's IDs and parameters, which it takes from Melosh (1989) and Benz & Asphaug (1999, Icarus 142, 5).
constexpr std::array known{
    KnownMaterial{ideal_gas_id, "ideal-gas"},
    KnownMaterial{100, "iron", "", {7800, 0.5, 1.5, 1.28e11, 1.05e11, 9.5e6, 2.4e6, 8.67e6, 5, 5, 449}},
    KnownMaterial{101, "granite", "", {2680, 0.5, 1.3, 1.8e10, 1.8e10, 1.6e7, 3.5e6, 1.8e7, 5, 5, 790}},
    KnownMaterial{102, "water", "", {998, 0.7, 0.15, 2.18e9, 1.325e10, 7e6, 4.19e5, 2.69e6, 10, 5, 4186}},
    KnownMaterial{103, "basalt", "", {2700, 0.5, 1.5, 2.67e10, 2.67e10, 4.87e8, 4.72e6, 1.82e7, 5, 5, 790}},
    KnownMaterial{104, "ice", "", {1293, 0.3, 0.1, 1.07e10, 6.5e10, 1e7, 7.73e5, 3.04e6, 10, 5, 2093}},
    KnownMaterial{300, "sesame-iron", "SESAME_iron_2140.txt"},
    KnownMaterial{301, "sesame-basalt", "SESAME_basalt_7530.txt"},
    KnownMaterial{302, "sesame-water", "SESAME_water_7154.txt"},
    KnownMaterial{303, "ss08-water", "SS08_water.txt"},
    KnownMaterial{304, "aqua", "AQUA_H20.txt"},
    KnownMaterial{305, "hydrogen", "CMS19_H.txt"},
    KnownMaterial{306, "helium", "CMS19_He.txt"},
    KnownMaterial{307, "hydrogen-helium", "CD21_HHe.txt"},
    KnownMaterial{400, "forsterite", "ANEOS_forsterite_S19.txt"},
    KnownMaterial{401, "aneos-iron", "ANEOS_iron_S20.txt"},
    KnownMaterial{402, "fe85si15", "ANEOS_Fe85Si15_S20.txt"}};

template <class Real>
Tillotson<Real> tillotson_of(const Material& material) {
  const auto p = [&](std::size_t place) { return static_cast<Real>(material.tillotson.at(place)); };
  // As with water, B above A makes the condensed pressure positive again before the density is zero.
  return {p(0), p(1), p(2), p(3), p(4), p(5), p(6), p(7), p(8), p(9), p(10), p(4) > p(3)};
}

/// du = P / rho² d rho from u = 0 at rho0, by Runge and Kutta's fourth order.
void append_cold_curve(const Tillotson<double>& eos, std::vector<float>& numbers) {
  constexpr double step = 1.0 / ColdCurve::steps_per_fold;
  const auto slope = [&](double log_eta, double u) {
    const double rho = eos.rho0 * std::exp(log_eta);
    return eos.at(rho, u).pressure / rho;
  };
  double u = 0;
  for (Index node = 0; node < ColdCurve::size; ++node) {
    numbers.push_back(static_cast<float>(u));
    const double x = node * step;
    const double first = slope(x, u);
    const double second = slope(x + step / 2, u + step / 2 * first);
    const double third = slope(x + step / 2, u + step / 2 * second);
    u += step / 6 * (first + 2 * (second + third) + slope(x + step, u + step * third));
  }
}

const Material* among(std::span<const Material> own, std::uint64_t id) {
  const auto found = std::ranges::find(own, id, &Material::id);
  return found != own.end() ? &*found : nullptr;
}

}  // namespace

std::span<const KnownMaterial> known_materials() { return known; }

const KnownMaterial* known_material(std::uint64_t id) {
  const auto* const found = std::ranges::find(known, id, &KnownMaterial::id);
  return found != known.end() ? found : nullptr;
}

std::optional<std::uint64_t> material_named(std::string_view name, std::span<const Material> own) {
  const std::string lower = lower_case(name);
  if (const auto found = std::ranges::find(own, lower, &Material::name); found != own.end()) return found->id;
  const auto* const found = std::ranges::find(known, lower, &KnownMaterial::name);
  return found != known.end() ? found->id : whole_number(name);
}

std::string name_of_material(std::uint64_t id, std::span<const Material> own) {
  if (const Material* const material = among(own, id)) return material->name;
  return known_material(id) != nullptr ? std::string(known_material(id)->name) : std::to_string(id);
}

bool is_available(std::uint64_t id, std::span<const Material> own) {
  return among(own, id) != nullptr || (known_material(id) != nullptr && known_material(id)->file.empty());
}

void check_materials(std::span<const Material> own) {
  for (const Material& material : own) {
    const auto needs = [&](bool holds, const char* what) {
      if (!holds) throw std::runtime_error(fmt::format("material.{} needs {}", material.name, what));
    };
    needs(material.id != ideal_gas_id && material.id <= largest_material_id, "an id from 1 to 999");
    needs(among(own, material.id) == &material, "an id that no other material has");
    needs((material.table != nullptr) == material.tillotson.empty(),
          "either a file or its tillotson parameters");
    if (material.table != nullptr) continue;
    needs(material.tillotson.size() == tillotson_parameters &&
              std::ranges::all_of(material.tillotson, [](double p) { return p >= 0 && p < 1e20; }),
          "11 tillotson parameters in SI units, none negative: rho0, a, b, A, B, u0, u_iv, u_cv, alpha, "
          "beta, C_V");
    const auto eos = tillotson_of<double>(material);
    needs(std::min({eos.A, eos.u0, eos.alpha, eos.heat_capacity}) > 0 && eos.u_cv > eos.u_iv,
          "its A, u0, alpha and C_V above zero, and its u_cv above its u_iv");
    needs(eos.rho0 > 30, "its tillotson parameters in SI units, but its rho0 looks like g/cm^3");
  }
}

Substances::Substances(std::span<const Material> own, double gamma)
    : materials_(own.begin(), own.end()), gamma_(gamma) {
  for (const KnownMaterial& material : known) {
    if (material.tillotson.front() > 0 && among(own, material.id) == nullptr)
      materials_.push_back(
          {std::string(material.name), material.id, {material.tillotson.begin(), material.tillotson.end()}});
  }
  for (const Material& material : materials_) {
    starts_.push_back(numbers_.size());
    if (material.table != nullptr) {
      numbers_.insert(numbers_.end(), material.table->logarithms.begin(), material.table->logarithms.end());
    } else {
      append_cold_curve(tillotson_of<double>(material), numbers_);
    }
  }
}

template <class Real>
std::vector<Substance<Real>> Substances::reading(const float* numbers) const {
  using Kind = typename Substance<Real>::Kind;
  constexpr double molecular_hydrogen_and_helium = 2.3;
  std::vector<Substance<Real>> all(materials_.size() + 1);
  for (std::size_t i = 0; i < materials_.size(); ++i) {
    const Material& material = materials_[i];
    all[i].id = static_cast<std::uint16_t>(material.id);
    if (material.table != nullptr) {
      all[i].kind = Kind::table;
      all[i].table = {*material.table, numbers + starts_[i]};
    } else {
      all[i].kind = Kind::tillotson;
      all[i].tillotson = tillotson_of<Real>(material);
      all[i].cold_curve = numbers + starts_[i];
    }
  }
  all.back().gamma = static_cast<Real>(gamma_);
  all.back().kelvin_per_energy =
      static_cast<Real>(kelvin_per_energy(si_units, gamma_, molecular_hydrogen_and_helium));
  return all;
}

template std::vector<Substance<float>> Substances::reading(const float*) const;
template std::vector<Substance<double>> Substances::reading(const float*) const;

}  // namespace starling::sim::detail
