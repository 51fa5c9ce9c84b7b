// Turns the program's arguments into one of the commands.
#pragma once

#include "app/cli/launch/launch.hpp"

namespace starling::app {

/// Returns the exit status. A command's faults are thrown.
int run_command_line(int argc, const char* const* argv, const Launch& launch = {});

}  // namespace starling::app
