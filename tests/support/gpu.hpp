// Lets a test that needs a GPU report a skip where there is none.
#pragma once

#include <gtest/gtest.h>

#include "primitives/executor/find_gpu.hpp"

#define SKIP_WITHOUT_GPU() \
  if (const auto gpu = ::starling::primitives::find_gpu(); !gpu.usable) GTEST_SKIP() << gpu.description
