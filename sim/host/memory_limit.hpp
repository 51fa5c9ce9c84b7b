// How much memory this process may use. Linux grants any allocation and kills the process later, so a failed
// one cannot be relied on.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace starling::sim {

/// The least limit on the control groups that `membership` lists, and on their parents. Version 2 has one
/// tree, and version 1 a tree for each controller.
inline double control_group_limit(const std::filesystem::path& membership = "/proc/self/cgroup",
                                  const std::filesystem::path& trees = "/sys/fs/cgroup") {
  double bytes = std::numeric_limits<double>::infinity();
  std::ifstream groups(membership);
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::/");
    if (!is_unified && line.find(":memory:/") == std::string::npos) continue;
    for (std::filesystem::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      const std::filesystem::path file =
          is_unified ? trees / group / "memory.max" : trees / "memory" / group / "memory.limit_in_bytes";
      if (double most = 0; std::ifstream(file) >> most) bytes = std::min(bytes, most);
      if (!group.has_relative_path()) break;
    }
  }
  return bytes;
}

/// The least of the machine's memory, `ulimit -v`, and what a batch system or container allows its job.
inline double host_memory_limit() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0)
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  return std::min(bytes, control_group_limit());
}

}  // namespace starling::sim
