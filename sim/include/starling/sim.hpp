// The simulator as a library. docs/library.md lists what of it is stable.
#pragma once

#include "sim/io/snapshot.hpp"
#include "sim/numerical_failure.hpp"
#include "sim/scene/labels.hpp"
#include "sim/scene/scene.hpp"
#include "sim/simulation.hpp"
