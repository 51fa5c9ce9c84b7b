#include "sim/io/storage/whole_file.hpp"

#include <fmt/format.h>

#include <fstream>

#include "sim/io/storage/descriptor.hpp"
#include "sim/io/storage/file_error.hpp"

namespace starling::sim {

namespace fs = std::filesystem;

namespace {

/// Renaming would replace a device or a pipe, where the user expects to write into it.
void require_ordinary(const fs::path& path) {
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw std::runtime_error("exists, and is not an ordinary file");
}

}  // namespace

void require_not_an_input(const fs::path& path, std::span<const fs::path> inputs) {
  for (const fs::path& input : inputs) {
    if (std::error_code absent; fs::equivalent(path, input, absent)) {
      throw std::runtime_error(
          path.string() +
          ": this is the input, so it cannot be replaced; choose another name for the output");
    }
  }
}

void require_place_for(const fs::path& path, bool overwrite) {
  naming_file(path, [&] {
    require_ordinary(path);
    if (fs::exists(path) && !overwrite)
      throw std::runtime_error("exists; choose another name, or add --overwrite");
    if (!fs::is_directory(fs::absolute(path).parent_path()))
      throw std::runtime_error("its folder does not exist");
  });
}

UnfinishedFile::UnfinishedFile(fs::path path)
    : path_(std::move(path)),
      hidden_(fs::absolute(path_).parent_path() /
              fmt::format(".{}.{}.part", path_.filename().string(), getpid())) {
  require_ordinary(path_);
}

UnfinishedFile::~UnfinishedFile() {
  std::error_code ignored;
  fs::remove(hidden_, ignored);
}

void UnfinishedFile::finish(const fs::path& backup) const {
  Descriptor(hidden_, O_RDONLY).flush_to_disk();
  if (!backup.empty() && fs::exists(path_)) fs::rename(path_, backup);
  fs::rename(hidden_, path_);
  Descriptor(hidden_.parent_path(), O_RDONLY).flush_to_disk();
}

void write_whole_file(const fs::path& path, const std::function<void(const fs::path&)>& write,
                      const fs::path& backup) {
  naming_file(path, [&] {
    const UnfinishedFile file(path);
    write(file.hidden());
    file.finish(backup);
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
