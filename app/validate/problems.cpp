#include "app/validate/problems.hpp"

#include <array>

namespace starling::app {

std::span<const Problem> problems() {
  static constexpr std::array all{
      Problem{"sound-wave", validate_sound_wave},
      Problem{"sod", validate_sod},
      Problem{"sedov", validate_sedov},
      Problem{"noh", validate_noh},
      Problem{"gresho", validate_gresho},
      Problem{"kelvin-helmholtz", validate_kelvin_helmholtz},
      Problem{"evrard", validate_evrard},
      Problem{"cloud-collapse", validate_cloud_collapse},
      Problem{"planet-disc", validate_planet_disc},
      Problem{"gas-galaxy-collision", validate_gas_galaxies},
  };
  return all;
}

}  // namespace starling::app
