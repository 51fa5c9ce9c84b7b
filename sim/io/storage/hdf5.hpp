// The little of HDF5 that Starling needs. Every handle has an owner, and a failed call throws one line in
// place of HDF5's error stack.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace starling::sim::hdf5 {

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, double>) {
    return H5T_NATIVE_DOUBLE;
  } else if constexpr (std::is_same_v<T, float>) {
    return H5T_NATIVE_FLOAT;
  } else if constexpr (std::is_same_v<T, std::byte> || std::is_same_v<T, std::uint8_t>) {
    return H5T_NATIVE_UINT8;
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    return H5T_NATIVE_UINT16;
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return H5T_NATIVE_INT32;
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    return H5T_NATIVE_UINT32;
  } else {
    static_assert(std::is_same_v<T, std::uint64_t>);
    return H5T_NATIVE_UINT64;
  }
}

/// An open file, group or dataset. Paths are relative to it. HDF5's default build is not thread-safe, so
/// while one thread has a file open, the others wait to open theirs.
class Object {
 public:
  static bool is_file(const std::filesystem::path& path);
  static Object open_file(const std::filesystem::path& path);
  /// HDF5 leaves the first `own_bytes` to the caller: none, or a power of two from 512.
  static Object create_file(const std::filesystem::path& path, hsize_t own_bytes = 0);

  /// Takes over the result of an HDF5 call, or throws "cannot `action`" if that failed.
  Object(hid_t id, const std::string& action);
  Object(Object&& other) noexcept
      : id_(std::exchange(other.id_, H5I_INVALID_HID)), turn_(std::move(other.turn_)) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  Object& operator=(Object&&) = delete;
  ~Object();

  /// Closes a written file and, unlike the destructor, tells if its last bytes could not be written.
  void close();

  [[nodiscard]] std::optional<Object> child(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> child_names() const;
  [[nodiscard]] bool has_attribute(const std::string& name) const;

  /// An attribute's numbers, whatever their stored type and shape. None if it is absent or text.
  [[nodiscard]] std::vector<double> numbers(const std::string& attribute) const;

  [[nodiscard]] std::vector<hsize_t> shape() const;

  /// Whether the file has enough bytes for this dataset's shape, allowing for compression. For a
  /// virtual one, whether the files that it is made from have; it throws if one is missing.
  [[nodiscard]] bool is_stored() const;

  /// Fills `values` from the dataset's `first` number on. They must be whole rows.
  template <class T>
  void read(std::span<T> values, hsize_t first = 0) const {
    if constexpr (sizeof(T) == 8) {
      if (is_plain(native_type<Narrow<T>>())) return widen(values, first);
    }
    read_numbers(native_type<T>(), first, values.size(), values.data());
  }

  [[nodiscard]] Object create_group(const std::string& name) const;

  /// One column gives a dataset of rank 1.
  template <class T>
  Object write(const std::string& name, std::span<const T> values, hsize_t columns = 1) const {
    const hsize_t rows = values.size() / columns;
    return write_shaped(name, values, columns == 1 ? std::vector{rows} : std::vector{rows, columns});
  }

  template <class T>
  [[nodiscard]] Object write_shaped(const std::string& name, std::span<const T> values,
                                    const std::vector<hsize_t>& extents) const {
    return write_dataset(name, native_type<T>(), values.data(), extents);
  }

  /// Writes an attribute: a number as a true scalar, a container as an array.
  template <class T>
  void set(const std::string& name, const T& value) const {
    if constexpr (std::is_arithmetic_v<T>) {
      write_attribute(name, native_type<T>(), &value, std::nullopt);
    } else {
      write_attribute(name, native_type<typename T::value_type>(), value.data(), value.size());
    }
  }

  using NamedNumbers = std::map<std::string, std::vector<double>>;
  void set_all(const NamedNumbers& attributes) const;
  [[nodiscard]] NamedNumbers all_numbers() const;

  /// A dataset, since an attribute holds at most 64 kB.
  void write_text(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read_text() const;

  void set_text(const std::string& name, const std::string& text) const;

 private:
  /// Creation properties that record no clock time, so that the same content gives the same bytes.
  static Object timeless(hid_t kind);
  static Object without_locks();
  static Object type_of(const std::string& text);

  template <class T>
  using Narrow = std::conditional_t<std::is_same_v<T, double>, float, std::uint32_t>;

  [[nodiscard]] std::string path() const;
  [[nodiscard]] bool is_virtual() const;
  [[nodiscard]] bool has_own_storage() const;
  [[nodiscard]] bool has_all_sources() const;
  void require_filters() const;
  /// Whether the dataset is one block of this type.
  [[nodiscard]] bool is_plain(hid_t type) const;
  /// HDF5's own conversion takes longer than its reading, and has one thread.
  template <class T>
  void widen(std::span<T> values, hsize_t first) const;
  [[nodiscard]] hsize_t numbers_in_row() const;
  void read_numbers(hid_t type, hsize_t first, hsize_t count, void* values) const;
  Object write_dataset(const std::string& name, hid_t type, const void* values,
                       const std::vector<hsize_t>& extents) const;
  void write_attribute(const std::string& name, hid_t type, const void* values,
                       std::optional<hsize_t> count) const;

  hid_t id_;
  std::unique_lock<std::recursive_mutex> turn_;  ///< Held by a file.
};

}  // namespace starling::sim::hdf5
