// Finds the public data files that some tests compare against. They are not part of the project.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace starling::tests {

/// $STARLING_TEST_DATA, or else `shared/data` beside the checkout.
inline std::filesystem::path reference_data() {
  const char* chosen = std::getenv("STARLING_TEST_DATA");
  return chosen != nullptr ? std::filesystem::path(chosen)
                           : std::filesystem::path(STARLING_SOURCE_DIR).parent_path() / "shared/data";
}

}  // namespace starling::tests

#define SKIP_WITHOUT_REFERENCE_DATA()                                \
  if (!std::filesystem::exists(::starling::tests::reference_data())) \
  GTEST_SKIP() << "no reference data: set STARLING_TEST_DATA"
