// An open POSIX file, for what streams cannot do: locking, truncating and flushing to the disk.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

namespace starling::sim {

class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    require(number_ >= 0);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  [[nodiscard]] int number() const { return number_; }

  void write_at(std::size_t offset, std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
      require(written >= 0);
      offset += static_cast<std::size_t>(written);
      bytes.remove_prefix(static_cast<std::size_t>(written));
    }
  }

  void truncate(std::size_t bytes) const { require(ftruncate(number_, static_cast<off_t>(bytes)) == 0); }

  /// Some file systems cannot flush a folder, and say so with EINVAL.
  void flush_to_disk() const { require(fsync(number_) == 0 || errno == EINVAL); }

 private:
  static void require(bool success) {
    if (!success) throw std::system_error(errno, std::generic_category());
  }

  int number_;
};

}  // namespace starling::sim
