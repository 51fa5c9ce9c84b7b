#include "app/validate/problems.hpp"

#include <array>

#include "sim/scene/loading.hpp"

namespace starling::app {

Findings Problem::run_with_both_kernels(const Conditions& conditions) const {
  Findings findings = run(conditions);
  const auto names_kernel = [](const auto& keys) { return find_assignment(keys, "gas.kernel") != nullptr; };
  if (names_kernel(sim::detail::parse_overrides(conditions.overrides)) ||
      !names_kernel(sim::detail::read_keys(std::string(scene), {}).keys))
    return findings;
  Conditions plain = conditions;
  plain.overrides.emplace_back("gas.kernel=cubic");
  const std::vector<Check> others = run(plain).checks;
  for (std::size_t i = 0; i < others.size(); ++i) findings.checks.at(i).with_default_kernel = others[i].value;
  return findings;
}

std::span<const Problem> problems() {
  static constexpr std::array all{
      Problem{"sound-wave", validate_sound_wave},
      Problem{"sod", validate_sod},
      Problem{"sedov", validate_sedov},
      Problem{"noh", validate_noh},
      Problem{"gresho", validate_gresho},
      Problem{"kelvin-helmholtz", validate_kelvin_helmholtz},
      Problem{"kelvin-helmholtz-even", validate_even_kelvin_helmholtz, "kelvin-helmholtz"},
      Problem{"square", validate_square},
      Problem{"evrard", validate_evrard},
      Problem{"cloud-collapse", validate_cloud_collapse},
      Problem{"planet-disc", validate_planet_disc},
      Problem{"gas-galaxy-collision", validate_gas_galaxies},
  };
  return all;
}

}  // namespace starling::app
