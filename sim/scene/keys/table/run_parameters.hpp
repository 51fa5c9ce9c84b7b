// The keys of `time`, `output` and `checkpoint`.
#pragma once

#include "sim/scene/keys/table/ranges.hpp"

namespace starling::sim::detail {

inline constexpr std::array<std::string_view, 2> precision_names{"double", "single"};

inline constexpr std::array run_parameters{
    Parameter{.key = "time.accuracy",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.time.accuracy; },
              .range = {.lowest = 1e-6, .highest = 1},
              .help = "Scales the steps that gravity allows; methods/time.md has the rules.",
              .live = true},
    Parameter{.key = "time.max_step",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.time.max_step; },
              .unit = "time",
              .range = not_negative,
              .help = "The longest step. Zero sets no limit. In an expanding universe it is in ln a, and "
                      "zero means 0.025.",
              .live = true},
    Parameter{.key = "time.levels",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.time.levels; },
              .range = {.lowest = automatic_levels, .highest = most_time_levels},
              .word_for_zero = "auto",
              .help = "How many step lengths there are, each half of the last. With 1 all particles share a "
                      "step; auto takes as many as pay.",
              .live = true},
    Parameter{.key = "time.backwards",
              .field = [](SceneConfig& r) -> KeyValue { return &r.settings.time.is_backwards; },
              .range = {.lowest = 0, .highest = 1},
              .names = truth_names,
              .chosen_default = "true if the end is negative and before the start",
              .help = "Whether a run goes into the past. It must have no gas."},
    Parameter{.key = "time.end",
              .field = [](SceneConfig& r) -> KeyValue { return &r.end_time; },
              .unit = "time",
              .chosen_default = "none",
              .help = "Where a run stops when it is given neither --until nor --steps."},
    Parameter{.key = "time.steps",
              .field = [](SceneConfig& r) -> KeyValue { return &r.end_step; },
              .range = {.lowest = 0, .highest = 1e15},
              .chosen_default = "none",
              .help = "The step at which it stops, in place of time.end."},
    Parameter{
        .key = "output.interval",
        .field = [](SceneConfig& r) -> KeyValue { return &r.output.interval; },
        .unit = "time",
        .range = not_negative,
        .help = "Snapshots fall on the multiples of this time. Zero writes only the first and last state."},
    Parameter{.key = "output.times",
              .field = [](SceneConfig& r) -> KeyValue { return &r.output.times; },
              .unit = "time",
              .chosen_default = "none",
              .help = "A list of times for further snapshots."},
    Parameter{.key = "output.redshifts",
              .field = [](SceneConfig& r) -> KeyValue { return &r.output.redshifts; },
              .range = {.lowest = -0.99, .highest = 1e4},
              .chosen_default = "none",
              .help = "A list of redshifts for further snapshots, in an expanding universe."},
    Parameter{.key = "output.precision",
              .field = [](SceneConfig& r) -> KeyValue { return &r.output.is_single_precision; },
              .range = {.lowest = 0, .highest = 1},
              .names = precision_names,
              .help = "The precision of the real numbers in snapshots."},
    Parameter{
        .key = "output.fields",
        .field = [](SceneConfig& r) -> KeyValue { return &r.output.fields; },
        .chosen_default = "all",
        .help = "The fields that snapshots hold beside positions, masses and IDs, with commas between them."},
    Parameter{.key = "output.measure",
              .field = [](SceneConfig& r) -> KeyValue { return &r.output.measure; },
              .chosen_default = "none",
              .help = "What is measured at each snapshot: any of spectrum, haloes, profile, components, "
                      "sinks and remnants."},
    Parameter{.key = "output.track_every",
              .field = [](SceneConfig& r) -> KeyValue { return &r.output.track_every; },
              .unit = "steps",
              .range = {.lowest = 0, .highest = 1e15},
              .help = "How often the components and the sinks are measured during a run. Zero for never."},
    Parameter{
        .key = "output.energy_tolerance",
        .field = [](SceneConfig& r) -> KeyValue { return &r.output.energy_tolerance; },
        .range = not_negative,
        .help = "A run that should keep its energy warns when that drifts by this share. Zero for never."},
    Parameter{.key = "output.molecular_weight",
              .field = [](SceneConfig& r) -> KeyValue { return &r.output.molecular_weight; },
              .unit = "proton masses",
              .range = {.lowest = 0, .highest = 100},
              .help = "Gives the temperatures in snapshots, where the scene has units. Zero writes none."},
    Parameter{.key = "checkpoint.interval",
              .field = [](SceneConfig& r) -> KeyValue { return &r.output.checkpoint_seconds; },
              .unit = "s",
              .range = not_negative,
              .help = "The wall-clock time between checkpoints. Zero writes one only when the run stops."},
};

}  // namespace starling::sim::detail
