#include "sim/scene/keys/reference.hpp"

#include "tests/support/scratch.hpp"

namespace starling::tests {
namespace {

TEST(SceneReference, ListsEveryKeyAsTheParameterTableHasIt) {
  EXPECT_NE(content_of(STARLING_SOURCE_DIR "/docs/keys.md").find(sim::key_reference() + "\n"),
            std::string::npos)
      << "Replace the table of keys in docs/keys.md with what `starling scenes --keys` prints.";
}

}  // namespace
}  // namespace starling::tests
