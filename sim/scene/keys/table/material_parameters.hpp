// The keys of each `[material.NAME]`.
#pragma once

#include "sim/materials/catalogue.hpp"
#include "sim/scene/keys/table/ranges.hpp"

namespace starling::sim::detail {

inline constexpr std::array material_parameters{
    Parameter{.key = "material.NAME.id",
              .field = [](SceneConfig& r) -> KeyValue { return &r.material.id; },
              .range = {.lowest = 1, .highest = largest_material_id},
              .chosen_default = "that of a known name",
              .help = "Its number in MaterialIDs. SWIFT leaves 190 to 199 free for parameters, and 900 to "
                      "909 for tables."},
    Parameter{.key = "material.NAME.tillotson",
              .field = [](SceneConfig& r) -> KeyValue { return &r.material.tillotson; },
              .range = not_negative,
              .chosen_default = "none",
              .help = "Its rho0, a, b, A, B, u0, u_iv, u_cv, alpha, beta and C_V, in SI units."},
    Parameter{.key = "material.NAME.file",
              .field = [](SceneConfig& r) -> KeyValue { return &r.material.file; },
              .chosen_default = "none",
              .help = "Or its SESAME-style table, relative to the scene file."},
};

}  // namespace starling::sim::detail
