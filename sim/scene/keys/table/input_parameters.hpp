// The keys of `about` and `input`.
#pragma once

#include "sim/scene/keys/table/ranges.hpp"

namespace starling::sim::detail {

inline constexpr std::array input_parameters{
    Parameter{.key = "about.shows",
              .field = [](SceneConfig& r) -> KeyValue { return &r.about.shows; },
              .chosen_default = "none",
              .help = "A line on what the scene shows."},
    Parameter{.key = "about.try",
              .field = [](SceneConfig& r) -> KeyValue { return &r.about.to_try; },
              .chosen_default = "none",
              .help = "A line on what to try with it."},
    Parameter{.key = "about.knobs",
              .field = [](SceneConfig& r) -> KeyValue { return &r.about.knobs; },
              .chosen_default = "none",
              .help = "The keys that the viewer offers first, with commas between them."},
    Parameter{.key = "input.file",
              .field = [](SceneConfig& r) -> KeyValue { return &r.input_file; },
              .chosen_default = "none",
              .help = "The particle file to start from, relative to the scene file."},
    Parameter{.key = "input.columns",
              .field = [](SceneConfig& r) -> KeyValue { return &r.input_columns; },
              .chosen_default = "from the header",
              .help = "The names of a text table's columns, such as id,mass,x,y,z,vx,vy,vz. One called skip "
                      "is not read."},
    Parameter{.key = "input.skip_rows",
              .field = [](SceneConfig& r) -> KeyValue { return &r.skip_rows; },
              .range = {.lowest = 0, .highest = 1e9},
              .help = "The lines at the top of a text table that are not read."},
    Parameter{.key = "input.drop_massless_gas",
              .field = [](SceneConfig& r) -> KeyValue { return &r.drops_massless_gas; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether gas with no mass is left out. Otherwise the file is refused."},
    Parameter{.key = "input.molecular_weight",
              .field = [](SceneConfig& r) -> KeyValue { return &r.molecular_weight; },
              .unit = "proton masses",
              .range = {.lowest = 0.1, .highest = 100},
              .chosen_default = "none",
              .help = "Turns a Tipsy file's temperatures, in kelvin, into internal energies."},
    Parameter{.key = "input.temperature",
              .field = [](SceneConfig& r) -> KeyValue { return &r.temperature; },
              .unit = "kelvin",
              .range = {.lowest = 0, .highest = 1e12},
              .chosen_default = "from the input",
              .help = "Gives all the file's gas this temperature. Below 1e4 K it is neutral."},
    Parameter{.key = "input.redshift",
              .field = [](SceneConfig& r) -> KeyValue { return &r.redshift; },
              .range = {.lowest = 0, .highest = 1e4},
              .chosen_default = "from the input",
              .help = "The redshift of a comoving file that does not state it."},
    Parameter{.key = "input.peculiar_velocities",
              .field = [](SceneConfig& r) -> KeyValue { return &r.has_peculiar_velocities; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .chosen_default = "from the input",
              .help = "Whether a comoving file's velocities are peculiar, and not GADGET's."},
};

}  // namespace starling::sim::detail
