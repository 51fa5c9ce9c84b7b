// The reference of scene keys, made from the parameter table.
#pragma once

#include <string>

namespace starling::sim {

/// A Markdown table, as docs/keys.md has it.
std::string key_reference();

}  // namespace starling::sim
