// Turns Ctrl-C, a queue's signals and a closed pipe into a request that the run looks at between steps.
#pragma once

namespace starling::app {

void catch_stop_signals();

/// The number of the first signal that arrived, or zero.
int stop_signal();

}  // namespace starling::app
