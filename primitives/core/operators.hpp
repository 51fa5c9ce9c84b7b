// The usual operators of a reduction or scan.
#pragma once

#include "primitives/core/portability.hpp"

namespace starling::primitives {

struct Sum {
  template <class T>
  STARLING_INLINE T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

struct Min {
  template <class T>
  STARLING_INLINE T operator()(const T& a, const T& b) const {
    return b < a ? b : a;
  }
};

struct Max {
  template <class T>
  STARLING_INLINE T operator()(const T& a, const T& b) const {
    return a < b ? b : a;
  }
};

}  // namespace starling::primitives
