// Lines for the user, on stderr. A log that cannot be written throws nothing, so that no work is lost to it.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace starling::app {

template <class... Values>
void print_log(fmt::format_string<Values...> format, Values&&... values) {
  std::fputs(fmt::format(format, std::forward<Values>(values)...).c_str(), stderr);
}

inline bool log_is_lost() { return std::ferror(stderr) != 0; }

}  // namespace starling::app
