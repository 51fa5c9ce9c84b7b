// Turns the program's arguments into one of the commands.
#pragma once

namespace starling::app {

/// Returns the exit status. A command's faults are thrown.
int run_command_line(int argc, const char* const* argv);

}  // namespace starling::app
