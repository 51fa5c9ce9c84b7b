#include "sim/scene/assignment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "sim/io/file_error.hpp"
#include "sim/scene/nearest_name.hpp"
#include "sim/scene/parameters.hpp"

namespace starling::sim::detail {
namespace {

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::string_view without_enclosing(std::string_view text, char open, char close) {
  const bool enclosed = text.size() >= 2 && text.front() == open && text.back() == close;
  return enclosed ? text.substr(1, text.size() - 2) : text;
}

/// Reads "1e6", "100_000", "0,1,0.4" or "[0, 1, 0.4]". None if any part is not a number.
std::vector<double> parse_numbers(std::string_view text) {
  text = without_enclosing(trim(text), '[', ']');
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    std::string word(trim(text.substr(start, end - start)));
    std::erase(word, '_');
    const char* const last = word.data() + word.size();
    double number = 0;
    const auto [stop, error] = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), last, number);
    if (error != std::errc() || stop != last) {
      return {};
    }
    numbers.push_back(number);
    start = end + 1;
  }
  return numbers;
}

/// A key as it may be written: a parameter's own, or that with a particle type's name after it.
struct Target {
  std::string key;
  const Parameter* parameter;
  std::size_t first;  ///< With `count`, the numbers of the parameter that the key sets.
  std::size_t count;
};

Target find_target(const std::string& key) {
  Recipe scratch;
  std::vector<Target> targets;
  for (const Parameter& parameter : parameters()) {
    const std::size_t count = std::max<std::size_t>(parameter.numbers(scratch).size(), 1);
    targets.push_back(
        {.key = std::string(parameter.key), .parameter = &parameter, .first = 0, .count = count});
    for (std::size_t type = 0; count == particle_types && type < count; ++type) {
      targets.push_back({.key = fmt::format("{}.{}", parameter.key, type_names[type]),
                         .parameter = &parameter,
                         .first = type,
                         .count = 1});
    }
  }
  std::vector<std::string> keys;
  for (const Target& target : targets) {
    if (target.key == key) {
      return target;
    }
    keys.push_back(target.key);
  }
  throw std::runtime_error(fmt::format("unknown key {}; the nearest is {}", key, nearest_name(key, keys)));
}

std::vector<double> checked_numbers(const Assignment& assignment, const Target& target) {
  const auto* text = std::get_if<std::string>(&assignment.value);
  std::vector<double> numbers = text != nullptr ? parse_numbers(*text) : std::get<0>(assignment.value);
  if (numbers.size() != 1 && numbers.size() != target.count) {
    throw std::runtime_error(fmt::format(
        "{} takes one number ({}){}, not {}", target.key, target.parameter->range.describe(),
        target.count > 1 ? " or six, one for each particle type" : "",
        text != nullptr ? fmt::format("\"{}\"", *text) : fmt::format("a list of {}", numbers.size())));
  }
  for (const double number : numbers) {
    target.parameter->check(number);
  }
  numbers.resize(target.count, numbers.front());
  return numbers;
}

void apply_one(const Assignment& assignment, Recipe& recipe) {
  const Target target = find_target(assignment.key);
  const Field field = target.parameter->field(recipe);
  if (const auto* place = std::get_if<std::string*>(&field)) {
    const auto* text = std::get_if<std::string>(&assignment.value);
    if (text == nullptr || text->empty()) {
      throw std::runtime_error(fmt::format("{} takes a name", target.key));
    }
    **place = *text;
    return;
  }
  const std::vector<double> numbers = checked_numbers(assignment, target);
  if (const auto* place = std::get_if<std::uint64_t*>(&field)) {
    if (numbers.front() != std::floor(numbers.front())) {
      throw std::runtime_error(fmt::format("{} must be a whole number, not {}", target.key, numbers.front()));
    }
    **place = static_cast<std::uint64_t>(numbers.front());
    return;
  }
  std::ranges::copy(numbers, target.parameter->numbers(recipe).subspan(target.first).begin());
}

}  // namespace

Assignment parse_override(std::string_view text) {
  const std::string origin = fmt::format("--set {}", text);
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    throw std::runtime_error(origin + ": expected key=value, such as gravity.accuracy=1e-4");
  }
  const std::string_view value =
      without_enclosing(without_enclosing(trim(text.substr(equals + 1)), '"', '"'), '\'', '\'');
  return {.key = std::string(trim(text.substr(0, equals))), .value = std::string(value), .origin = origin};
}

void assign(const std::vector<Assignment>& assignments, Recipe& recipe) {
  for (const Assignment& assignment : assignments) {
    naming_file(assignment.origin, [&] { apply_one(assignment, recipe); });
  }
}

const Assignment* find_assignment(const std::vector<Assignment>& assignments, std::string_view key) {
  const auto found = std::ranges::find(assignments.rbegin(), assignments.rend(), key, &Assignment::key);
  return found == assignments.rend() ? nullptr : &*found;
}

}  // namespace starling::sim::detail
