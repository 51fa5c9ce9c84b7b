// A fault of the numbers and not of the machine: the same run meets it again at the same step.
#pragma once

#include <stdexcept>

namespace starling::sim {

struct NumericalFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace starling::sim
