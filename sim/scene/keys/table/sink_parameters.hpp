// The keys of `sinks`.
#pragma once

#include "sim/scene/keys/table/ranges.hpp"

namespace starling::sim::detail {

inline constexpr std::array sink_parameters{
    Parameter{.key = "sinks.radius",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.sinks.radius; },
              .unit = "length",
              .range = not_negative,
              .help = "Particles of the sink type swallow gas within this distance. Zero for never."},
    Parameter{.key = "sinks.density",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.sinks.density; },
              .unit = "mass / length^3",
              .range = not_negative,
              .help = "Collapsing gas forms a sink above this density. Zero for never."},
    Parameter{.key = "sinks.merge",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.sinks.merge; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .help = "Whether a sink swallows a lighter one that is bound to it, within its radius."},
};

}  // namespace starling::sim::detail
