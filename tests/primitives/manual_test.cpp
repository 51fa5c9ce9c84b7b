// The manual's examples on the CPU.
#include <gtest/gtest.h>

#include <starling/primitives.hpp>

using namespace starling::primitives;
using Executor = CpuExecutor;

#define EXAMPLE(number) TEST(ManualOnCpu, Example##number##Holds)
#include "manual_examples.inc"
