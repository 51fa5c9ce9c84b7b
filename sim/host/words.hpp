// Small helpers for words as people type them.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace starling::sim::detail {

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  return lower;
}

/// `list` has a space before and after each of its words.
inline bool is_listed(std::string_view word, std::string_view list) {
  return list.find(std::string(1, ' ').append(word).append(" ")) != std::string_view::npos;
}

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Without one pair of single or double quotes around it.
inline std::string_view unquoted(std::string_view text) {
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

/// From digits alone.
inline std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

/// Short, and safe to print on a terminal.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::size_t end = std::min(text.size(), longest);
  while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80) --end;  // not within a UTF-8 character
  std::string shown(text.substr(0, end));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return text.size() > longest ? shown + "..." : shown;
}

/// The items of a key such as `about.knobs`.
inline std::vector<std::string> split_at_commas(std::string_view list) {
  std::vector<std::string> items;
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(','));
    items.emplace_back(trim(item));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
  }
  return items;
}

}  // namespace starling::sim::detail
