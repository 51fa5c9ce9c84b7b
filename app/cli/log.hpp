// Lines for the user, on stderr. A log that cannot be written throws nothing, so that no work is lost to it.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace starling::app {

/// True on every rank but the first, so that each line is printed once.
inline thread_local bool is_muted = false;

template <class... Values>
void print_log(fmt::format_string<Values...> format, Values&&... values) {
  if (!is_muted) std::fputs(fmt::format(format, std::forward<Values>(values)...).c_str(), stderr);
}

/// On stdout.
inline void print_result(std::string_view text) {
  if (!is_muted) fmt::print("{}", text);
}

inline bool log_is_lost() { return std::ferror(stderr) != 0; }

}  // namespace starling::app
