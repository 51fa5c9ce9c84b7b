// Writes a file so that its name never stands for a part of it, whenever the program or the machine stops.
#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <span>

namespace starling::sim {

/// Throws if `path` is one of `inputs`, under whatever name.
void require_not_an_input(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);

/// A hidden file that is to take the name `path`, and is removed unless it does. Its faults name no file.
class UnfinishedFile {
 public:
  explicit UnfinishedFile(std::filesystem::path path);
  UnfinishedFile(const UnfinishedFile&) = delete;
  UnfinishedFile& operator=(const UnfinishedFile&) = delete;
  ~UnfinishedFile();

  [[nodiscard]] const std::filesystem::path& hidden() const { return hidden_; }
  void finish(const std::filesystem::path& backup = {}) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path hidden_;
};

/// Throws if `path` cannot be written, or exists and may not be replaced.
void require_place_for(const std::filesystem::path& path, bool overwrite);

/// `write` fills a hidden file, which then takes the name `path`. A file of that name is replaced, or renamed
/// to `backup` if that is given. After a fault, which names `path`, all is as it was.
void write_whole_file(const std::filesystem::path& path,
                      const std::function<void(const std::filesystem::path&)>& write,
                      const std::filesystem::path& backup = {});

void write_whole_stream(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

/// The name that a hidden file was to get, or nothing if it is no such file. Only a kill leaves one behind.
std::filesystem::path final_name_of(const std::filesystem::path& unfinished);

}  // namespace starling::sim
