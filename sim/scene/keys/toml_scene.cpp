#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <stdexcept>

#include "sim/scene/keys/assignment.hpp"

namespace starling::sim::detail {
namespace {

using Value = decltype(Assignment::value);

double number_of(const toml::node& node) {
  return node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.as_floating_point()->get();
}

/// A value of a kind that no key takes is passed on as it was written, to be refused under its key's name.
Value value_of(const toml::node& node) {
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (node.is_number()) {
    return std::vector{number_of(node)};
  }
  const toml::array* list = node.as_array();
  if (list != nullptr &&
      std::all_of(list->begin(), list->end(), [](const auto& x) { return x.is_number(); })) {
    std::vector<double> numbers;
    for (const toml::node& element : *list) {
      numbers.push_back(number_of(element));
    }
    return numbers;
  }
  std::ostringstream written;
  written << toml::toml_formatter(node, toml::format_flags::none);
  std::string text = written.str();
  std::ranges::replace(text, '\n', ' ');
  return text;
}

/// The parser recurses for each part of a dotted key, and limits only the nesting of brackets itself.
void require_shallow_keys(std::string_view text, const std::string& name) {
  constexpr int most_dots = 256;
  int line = 1;
  int dots = 0;
  char before = '\n';
  bool has_quote = false;  // Until then a comma is no part of a key, but parts the numbers of a list.
  for (const char c : text) {
    line += c == '\n' ? 1 : 0;
    has_quote = c != '\n' && (has_quote || c == '"' || c == '\'');
    if (c == '\n' || (c == ',' && !has_quote)) dots = 0;
    dots += c == '.' && before != '.' ? 1 : 0;  // A row of dots is no key.
    before = c;
    if (dots > most_dots) {
      throw std::runtime_error(
          fmt::format("{}:{}: nested too deeply: a line may have at most {} dots", name, line, most_dots));
    }
  }
}

}  // namespace

std::vector<Assignment> parse_toml_scene(std::string_view text, const std::string& name) {
  require_shallow_keys(text, name);
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw std::runtime_error(fmt::format("{}:{}: {}", name, error.source().begin.line, error.description()));
  }

  std::multimap<toml::source_index, Assignment> by_line;
  std::vector<std::pair<std::string, const toml::table*>> pending{{"", &root}};
  while (!pending.empty()) {
    const auto [prefix, table] = pending.back();
    pending.pop_back();
    for (const auto& [word, node] : *table) {
      const std::string key = prefix + std::string(word.str());
      const toml::source_index line = node.source().begin.line;
      if (node.is_table()) {
        pending.emplace_back(key + ".", node.as_table());
      } else {
        by_line.emplace(
            line,
            Assignment{.key = key, .value = value_of(node), .origin = fmt::format("{}:{}", name, line)});
      }
    }
  }

  std::vector<Assignment> assignments;
  assignments.reserve(by_line.size());
  for (auto& [line, assignment] : by_line) {
    assignments.push_back(std::move(assignment));
  }
  return assignments;
}

}  // namespace starling::sim::detail
