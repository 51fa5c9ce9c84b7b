// What the keys and the panel's buttons do. One table gives the buttons, their tooltips and the help.
#pragma once

#include <array>

namespace starling::app {

/// Its value is its key.
enum class Action : char {
  play = ' ',
  step = 's',
  reset = 'r',
  fit = 'f',
  keep = 'k',
  rewind = 'b',
  save = 'w',
  screenshot = 'p',
  record = 'v',
  follow = 'c',
  help = 'h',
  quit = 'q'
};

struct ActionWords {
  Action action;
  const char* key;
  const char* label;
  const char* help;
};

/// In the order of the buttons.
inline constexpr std::array<ActionWords, 12> actions{{
    {Action::play, "Space", "Play", "Play or pause"},
    {Action::step, "S", "Step", "Pause and take one step"},
    {Action::reset, "R", "Reset", "Start again, keeping the parameters"},
    {Action::fit, "F", "Fit", "Frame the particles"},
    {Action::keep, "K", "Keep", "Keep this state"},
    {Action::rewind, "B", "Rewind", "Go back to the state that was kept"},
    {Action::follow, "C", "Follow", "Follow the picked particle, or else the centre of mass"},
    {Action::help, "H", "Help", "Show or hide the keys"},
    {Action::save, "W", "Save run", "Write a scene that repeats this run exactly"},
    {Action::screenshot, "P", "Picture", "Save the picture as a PNG file"},
    {Action::record, "V", "Record", "Start or stop recording a video"},
    {Action::quit, "Q", "Quit", "Quit"},
}};

}  // namespace starling::app
