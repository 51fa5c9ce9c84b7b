// Turns Ctrl-C and SIGTERM into a request that the run looks at between steps.
#pragma once

namespace starling::app {

void catch_stop_signals();

/// The number of the signal that has arrived, or zero.
int stop_signal();

}  // namespace starling::app
