#include "sim/io/whole_file.hpp"

#include <fmt/format.h>

#include <fstream>

#include "sim/io/descriptor.hpp"
#include "sim/io/file_error.hpp"

namespace starling::sim {

namespace fs = std::filesystem;

void require_not_an_input(const fs::path& path, std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    if (std::error_code absent; fs::equivalent(path, input, absent)) {
      throw std::runtime_error(
          path.string() +
          ": this is the input, so it cannot be replaced; choose another name for the output");
    }
  }
}

void write_whole_file(const fs::path& path, const std::function<void(const fs::path&)>& write,
                      const fs::path& backup) {
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const fs::path unfinished = folder / fmt::format(".{}.{}.part", path.filename().string(), getpid());
  naming_file(path, [&] {
    // Renaming would replace a device or a pipe, where the user expects to write into it.
    if (fs::exists(path) && !fs::is_regular_file(path)) {
      throw std::runtime_error("exists, and is not an ordinary file");
    }
    try {
      write(unfinished);
      Descriptor(unfinished, O_RDONLY).flush_to_disk();
      if (!backup.empty() && fs::exists(path)) fs::rename(path, backup);
      fs::rename(unfinished, path);
    } catch (...) {
      std::error_code ignored;
      fs::remove(unfinished, ignored);
      throw;
    }
    Descriptor(folder, O_RDONLY).flush_to_disk();
  });
}

void write_whole_stream(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  write_whole_file(path, [&](const fs::path& unfinished) {
    std::ofstream stream(unfinished, std::ios::binary);
    if (stream) write(stream);
    if (!stream.flush())
      throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(), "cannot write it");
  });
}

fs::path final_name_of(const fs::path& unfinished) {
  const std::string name = unfinished.filename().stem().stem().string();
  return unfinished.extension() == ".part" && name.starts_with('.') ? fs::path(name.substr(1)) : fs::path();
}

}  // namespace starling::sim
