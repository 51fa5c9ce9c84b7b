#include "sim/scene/keys/nearest_name.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace starling::sim::detail {
namespace {

/// Levenshtein's distance, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string_view last_word(std::string_view name) { return name.substr(name.rfind('.') + 1); }

}  // namespace

std::string nearest_name(std::string_view wrong, std::span<const std::string> names) {
  // The last word weighs extra, so that a key under the wrong heading, or under none, is still found.
  return *std::ranges::min_element(names, {}, [&](const std::string& name) {
    return edit_distance(wrong, name) + (2 * edit_distance(last_word(wrong), last_word(name)));
  });
}

}  // namespace starling::sim::detail
