// Checkpoints store numbers as doubles, which hold only 53 bits of an ID or a tick.
#pragma once

#include <cstdint>
#include <string>

namespace starling::sim::detail {

/// Calls visit(name, half) for `name`.high and `name`.low, and keeps what it leaves in them.
template <class Visit>
void visit_halves(const std::string& name, std::uint64_t& number, const Visit& visit) {
  auto high = static_cast<std::uint32_t>(number >> 32U);
  auto low = static_cast<std::uint32_t>(number);
  visit(name + ".high", high);
  visit(name + ".low", low);
  number = std::uint64_t{high} << 32U | low;
}

}  // namespace starling::sim::detail
