#include "render/passes/look.hpp"

namespace starling::render {
namespace {

// Blue outskirts and golden cores, as in photographs of galaxies.
constexpr Look stars{.crowd = 12,
                     .sparkle = 0.12F,
                     .glow = 0.12F,
                     .bands = {{{0.04F, {0.03F, 0.04F, 0.13F}},
                                {0.5F, {0.02F, 0.42F, 1.10F}},
                                {3.5F, {1.30F, 0.42F, -1.05F}},
                                {30, {-0.30F, 0.20F, 0.90F}}}}};

constexpr Look backdrop{.crowd = 40,
                        .sparkle = 0,
                        .glow = 0.2F,
                        .bands = {{{0.04F, {0.00F, 0.00F, 0.00F}},
                                   {0.4F, {0.02F, 0.01F, 0.05F}},
                                   {3, {0.10F, 0.05F, 0.16F}},
                                   {30, {0.10F, 0.08F, 0.14F}}}}};

}  // namespace

Look look_of(Layer layer, bool only_dark_matter) {
  return layer == Layer::stars || only_dark_matter ? stars : backdrop;
}

Look look_of_old_stars() {
  Look look = stars;
  look.bands = {{{0.04F, {0.10F, 0.04F, 0.02F}},
                 {0.5F, {0.48F, 0.24F, 0.10F}},
                 {3.5F, {0.40F, 0.44F, 0.28F}},
                 {30, {0.04F, 0.26F, 0.50F}}}};
  return look;
}

Look look_of_young_stars() {
  Look look = stars;
  look.bands = {{{0.04F, {0.00F, 0.01F, 0.04F}},
                 {0.5F, {0.04F, 0.26F, 0.70F}},
                 {3.5F, {0.25F, 0.42F, 0.35F}},
                 {30, {0.55F, 0.25F, 0.00F}}}};
  return look;
}

Look look_of_tinted() {
  // It levels off early, so that most of the difference between two places is in their colours.
  return {.crowd = stars.crowd,
          .sparkle = stars.sparkle,
          .glow = 0.05F,
          .bands = {{{0.04F, {0.08F, 0.08F, 0.08F}},
                     {0.3F, {0.62F, 0.62F, 0.62F}},
                     {3, {0.3F, 0.3F, 0.3F}},
                     {30, {0, 0, 0}}}}};
}

}  // namespace starling::render
