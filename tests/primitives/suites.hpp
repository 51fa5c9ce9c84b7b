// Every suite, for the `Backends` that the including source has defined.
#pragma once

#include "tests/primitives/argument_suite.hpp"
#include "tests/primitives/determinism_suite.hpp"
#include "tests/primitives/reduce_suite.hpp"
#include "tests/primitives/scan_suite.hpp"
#include "tests/primitives/sort_suite.hpp"
