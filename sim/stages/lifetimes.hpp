// When each field and loan holds something that is still needed. This follows from the list of stages alone.
#pragma once

#include <array>
#include <bitset>
#include <map>

#include "sim/stages/stage.hpp"

namespace starling::sim::detail {

/// A substep either rebuilds the tree, and takes every stage, or refits it and skips some.
enum class Path : std::uint8_t { refit, rebuild };
inline constexpr std::array paths{Path::refit, Path::rebuild};

inline constexpr std::size_t most_stages = 64;

/// A bit for each stage on each path.
using Moments = std::bitset<paths.size() * most_stages>;

constexpr std::size_t moment_of(std::size_t stage, Path path) {
  return static_cast<std::size_t>(path) * most_stages + stage;
}

struct Lifetime {
  Moments named;         ///< The stages that read or write it.
  Moments needed_after;  ///< Those after which it is read before it is next written.
  Moments expires;  ///< The first gated stage, if it was kept between substeps but is not needed in the next.

  /// Two arrays may share memory if these do not meet.
  [[nodiscard]] Moments occupied() const { return named | needed_after; }
};

using Lifetimes = std::map<std::string_view, Lifetime>;

/// Of every field and loan. Throws std::logic_error for a list that could give a wrong answer: one with an
/// unknown name, with a loan that is used before it is borrowed, or that could not be resumed.
Lifetimes lifetimes_in(const StageList& list);

}  // namespace starling::sim::detail
