// How much memory this process may use. Linux grants any allocation and kills the process later, so a failed
// one cannot be relied on.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace starling::sim {

/// The least of the machine's memory, `ulimit -v`, and what a batch system or container allows its job.
inline double host_memory_limit() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));

  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      if (double most = 0; std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> most)
        bytes = std::min(bytes, most);
      if (!group.has_relative_path()) break;
    }
  }
  return bytes;
}

}  // namespace starling::sim
