// A graph in the panel, with axes and ticks. Under the pointer it gives the nearest point's values.
#pragma once

#include "app/plot/plot.hpp"

namespace starling::app {

void show_chart(const Graph& graph);

}  // namespace starling::app
