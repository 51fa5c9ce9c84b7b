#include "sim/scene/keys/picture_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <stdexcept>

#include "sim/host/words.hpp"
#include "sim/scene/gas_quantities.hpp"
#include "sim/scene/keys/assignment.hpp"

namespace starling::sim::detail {
namespace {

constexpr std::array<std::string_view, 3> followed_words{"none", "centre", "mass"};
constexpr std::string_view numbered_component = "component ";

Followed read_followed(const std::string& text, const std::vector<std::string>& components,
                       const std::string& origin) {
  const std::string word = lower_case(trim(text));
  const auto* const known = std::ranges::find(followed_words, word == "center" ? "centre" : word);
  if (known != followed_words.end()) return {static_cast<Followed::Kind>(known - followed_words.begin())};
  if (const auto named = std::ranges::find(components, word); named != components.end())
    return {Followed::Kind::component, static_cast<std::uint64_t>(named - components.begin())};
  const bool is_component = word.starts_with(numbered_component);
  if (const auto number = whole_number(word.substr(is_component ? numbered_component.size() : 0)))
    return {is_component ? Followed::Kind::component : Followed::Kind::particle, *number};

  std::vector<std::string> choices(followed_words.begin(), followed_words.end());
  std::ranges::copy_if(components, std::back_inserter(choices),
                       [](const auto& name) { return !name.empty(); });
  throw std::runtime_error(
      fmt::format(R"({}: picture.follow takes {}, "component N" or a particle's ID, not "{}")", origin,
                  fmt::join(choices, ", "), excerpt(text)));
}

KeyFrame read_key_frame(const std::string& table, const std::vector<Assignment>& assignments) {
  SceneConfig config;
  assign(assignments, config);
  const auto given = [&]<class T>(const char* key, const T& value) {
    return find_assignment(assignments, table + key) != nullptr ? std::optional(value) : std::nullopt;
  };
  const KeyFrameKeys& keys = config.key_frame;
  if (!given("time", keys.time))
    throw std::runtime_error(fmt::format("{}: a key frame needs {}time", assignments.front().origin, table));
  return {keys.time, given("centre", keys.centre), given("width", keys.width), given("tilt", keys.tilt),
          given("azimuth", keys.azimuth)};
}

std::vector<KeyFrame> read_key_frames(const std::vector<Assignment>& assignments) {
  std::map<std::string, std::vector<Assignment>> tables;
  for (const Assignment& assignment : assignments) {
    if (const std::string table = key_frame_table_in(assignment.key); !table.empty())
      tables[table].push_back(assignment);
  }
  std::vector<KeyFrame> frames;
  for (const auto& [table, keys] : tables) {
    const KeyFrame frame = read_key_frame(table, keys);
    const auto place = std::ranges::lower_bound(frames, frame.time, {}, &KeyFrame::time);
    if (place != frames.end() && place->time == frame.time)
      throw std::runtime_error(
          fmt::format("{}: two key frames are at t = {}", keys.front().origin, frame.time));
    frames.insert(place, frame);
  }
  return frames;
}

void require_something_to_colour(const PictureSettings& picture, const std::vector<Assignment>& assignments) {
  if (picture.quantity == GasQuantity::column ||
      (types_named_by(picture.coloured) & types_that_have(picture.quantity)) != 0)
    return;
  const Assignment& coloured = *find_assignment(assignments, "picture.coloured");
  throw std::runtime_error(fmt::format("{}: picture.coloured names particles that have no {}",
                                       coloured.origin,
                                       gas_quantity_names.at(static_cast<std::size_t>(picture.quantity))));
}

}  // namespace

PictureSettings read_picture_keys(const std::vector<Assignment>& assignments,
                                  const std::vector<std::string>& components) {
  SceneConfig config;
  assign(assignments, config);
  PictureSettings picture = config.picture;
  picture.has_centre = find_assignment(assignments, "picture.centre") != nullptr;
  if (const Assignment* follow = find_assignment(assignments, "picture.follow"))
    picture.follow = read_followed(config.follow, components, follow->origin);
  picture.key_frames = read_key_frames(assignments);
  require_something_to_colour(picture, assignments);
  return picture;
}

SceneKeys picture_keys(const PictureSettings& picture) {
  SceneConfig config;
  config.picture = picture;
  SceneKeys keys;
  for (const Parameter& parameter : parameters()) {
    if (parameter.key.starts_with("picture.")) keys[std::string(parameter.key)] = parameter.numbers(config);
  }
  if (!picture.has_centre) keys.erase("picture.centre");
  // A double cannot hold every ID, so it goes in halves.
  keys["picture.follow"] = {static_cast<double>(picture.follow.kind),
                            static_cast<double>(picture.follow.number >> 32U),
                            static_cast<double>(picture.follow.number & 0xffffffffU)};
  for (std::size_t i = 0; i < picture.key_frames.size(); ++i) {
    const KeyFrame& frame = picture.key_frames[i];
    const std::string table = fmt::format("keyframe.{}.", i + 1);
    keys[table + "time"] = {frame.time};
    if (frame.centre) keys[table + "centre"] = {frame.centre->x, frame.centre->y, frame.centre->z};
    if (frame.width) keys[table + "width"] = {*frame.width};
    if (frame.tilt) keys[table + "tilt"] = {*frame.tilt};
    if (frame.azimuth) keys[table + "azimuth"] = {*frame.azimuth};
  }
  return keys;
}

std::string spell(const Followed& followed) {
  if (followed.kind < Followed::Kind::component)
    return std::string(followed_words.at(static_cast<std::size_t>(followed.kind)));
  return fmt::format("{}{}", followed.kind == Followed::Kind::component ? numbered_component : "",
                     followed.number);
}

std::string spell_stored_follow(const std::vector<double>& numbers) {
  const auto is_half = [](double number) { return number >= 0 && number < 0x1p32; };
  if (numbers.size() != 3 || !std::ranges::all_of(numbers, is_half) ||
      numbers[0] > static_cast<double>(Followed::Kind::particle))
    return fmt::format("[{}]", fmt::join(numbers, ", "));  // to be refused under its key's name
  return spell({static_cast<Followed::Kind>(numbers[0]),
                static_cast<std::uint64_t>(numbers[1]) << 32U | static_cast<std::uint64_t>(numbers[2])});
}

}  // namespace starling::sim::detail
