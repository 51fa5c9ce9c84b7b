#include "sim/io/storage/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <numeric>
#include <stdexcept>
#include <system_error>

#include "sim/host/words.hpp"

namespace starling::sim::hdf5 {
namespace {

void prepare_library() {
  // HDF5's own exit handler crashes on a file that could not be closed, as on a full disk.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

std::unique_lock<std::recursive_mutex> wait_for_turn() {
  static std::recursive_mutex library;
  std::unique_lock turn(library);
  prepare_library();
  return turn;
}

/// For a call that tells a name's length when it is given no room.
template <class Get>
std::string name_from(const Get& get) {
  std::string name(static_cast<std::size_t>(std::max<ssize_t>(get(nullptr, 0), 0)), '\0');
  get(name.data(), name.size() + 1);
  return name;
}

/// The deepest entry of the error stack, which is the nearest to the cause.
std::string last_cause() {
  const int system_error = errno;
  hid_t kind = H5I_INVALID_HID;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* result) -> herr_t {
    if (depth == 0) {
      *static_cast<hid_t*>(result) = error->min_num;
    }
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &kind);
  if (system_error != 0 && (kind == H5E_WRITEERROR || kind == H5E_CANTOPENFILE || kind == H5E_SEEKERROR)) {
    return std::generic_category().message(system_error);
  }
  std::array<char, 128> text{};
  H5Eget_msg(kind, nullptr, text.data(), text.size());
  if (kind != H5E_CANTLOAD && kind != H5E_VERSION && kind != H5E_BADVALUE) return text.data();
  return fmt::format("{} (it is damaged, or too new for HDF5 {}.{}; h5repack can write an older format)",
                     text.data(), H5_VERS_MAJOR, H5_VERS_MINOR);
}

template <class Result>
Result checked(Result result, const std::string& action) {
  if (result < 0) {
    const std::string cause = last_cause();
    throw std::runtime_error("cannot " + action + ": " + cause);
  }
  return result;
}

}  // namespace

bool Object::is_file(const std::filesystem::path& path) {
  const auto turn = wait_for_turn();
  return H5Fis_hdf5(path.c_str()) > 0;
}

/// HDF5 gives up where a file system refuses its lock, as NFS may. Files are written under a hidden name, so
/// they need none.
Object Object::without_locks() {
  const std::string action = "set access properties";
  Object access(H5Pcreate(H5P_FILE_ACCESS), action);
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
  checked(H5Pset_file_locking(access.id_, false, true), action);
#endif
  return access;
}

Object Object::open_file(const std::filesystem::path& path) {
  auto turn = wait_for_turn();
  Object file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, without_locks().id_), "open it as HDF5");
  file.turn_ = std::move(turn);
  return file;
}

Object Object::create_file(const std::filesystem::path& path, hsize_t own_bytes) {
  auto turn = wait_for_turn();
  const std::string action = "create it";
  // The format of HDF5 1.8 has checksums on its metadata. Without them, damage can crash the library.
  const Object access = without_locks();
  checked(H5Pset_libver_bounds(access.id_, H5F_LIBVER_V18, H5F_LIBVER_V18), action);
  const Object creation = timeless(H5P_FILE_CREATE);
  checked(H5Pset_userblock(creation.id_, own_bytes), action);
  Object file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.id_, access.id_), action);
  file.turn_ = std::move(turn);
  return file;
}

Object Object::timeless(hid_t kind) {
  const std::string action = "set creation properties";
  Object properties(H5Pcreate(kind), action);
  checked(H5Pset_obj_track_times(properties.id_, false), action);
  return properties;
}

Object::Object(hid_t id, const std::string& action) : id_(checked(id, action)) {}

Object::~Object() {
  if (id_ != H5I_INVALID_HID) {
    H5Idec_ref(id_);
  }
}

void Object::close() { checked(H5Fclose(std::exchange(id_, H5I_INVALID_HID)), "finish writing it"); }

std::string Object::path() const {
  std::array<char, 256> name{};
  H5Iget_name(id_, name.data(), name.size());
  return name.data();
}

std::optional<Object> Object::child(const std::string& name) const {
  if (checked(H5Lexists(id_, name.c_str(), H5P_DEFAULT), "look for " + name) == 0) {
    return std::nullopt;
  }
  return Object(H5Oopen(id_, name.c_str(), H5P_DEFAULT), "open " + name);
}

std::vector<std::string> Object::child_names() const {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Literate(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names), "list " + path());
  return names;
}

Object::NamedNumbers Object::all_numbers() const {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Aiterate2(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names), "list attributes");
  NamedNumbers attributes;
  for (const std::string& name : names) attributes[name] = numbers(name);
  return attributes;
}

void Object::set_all(const NamedNumbers& attributes) const {
  for (const auto& [name, values] : attributes) {
    if (values.size() == 1) {
      set(name, values.front());
    } else {
      set(name, values);
    }
  }
}

bool Object::has_attribute(const std::string& name) const {
  return checked(H5Aexists(id_, name.c_str()), "look for " + name) > 0;
}

std::vector<double> Object::numbers(const std::string& attribute) const {
  if (!has_attribute(attribute)) {
    return {};
  }
  const std::string action = "read " + attribute;
  const Object opened(H5Aopen(id_, attribute.c_str(), H5P_DEFAULT), action);
  const Object type(H5Aget_type(opened.id_), action);
  if (H5Tget_class(type.id_) == H5T_STRING) {
    return {};
  }
  const Object space(H5Aget_space(opened.id_), action);
  const auto count = static_cast<hsize_t>(checked(H5Sget_simple_extent_npoints(space.id_), action));
  constexpr hsize_t most_numbers = 4096;  // as in the longest list of a scene
  if (count > most_numbers) {
    throw std::runtime_error("damaged: " + attribute + " has " + std::to_string(count) + " entries");
  }
  std::vector<double> values(count);
  if (count > 0) {
    checked(H5Aread(opened.id_, H5T_NATIVE_DOUBLE, values.data()), action);
  }
  return values;
}

std::vector<hsize_t> Object::shape() const {
  const std::string action = "measure " + path();
  const Object space(H5Dget_space(id_), action);
  std::vector<hsize_t> extents(
      static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space.id_), action)));
  checked(H5Sget_simple_extent_dims(space.id_, extents.data(), nullptr), action);
  return extents;
}

bool Object::is_stored() const { return is_virtual() ? has_all_sources() : has_own_storage(); }

bool Object::is_virtual() const {
  return H5Pget_layout(Object(H5Dget_create_plist(id_), "measure " + path()).id_) == H5D_VIRTUAL;
}

/// HDF5 would give zeros for the parts that it cannot find.
bool Object::has_all_sources() const {
  const std::string action = "find the parts of " + path();
  const Object layout(H5Dget_create_plist(id_), action);
  const std::filesystem::path own_file =
      name_from([&](char* name, std::size_t room) { return H5Fget_name(id_, name, room); });
  std::size_t parts = 0;
  checked(H5Pget_virtual_count(layout.id_, &parts), action);
  hssize_t unmapped = H5Sget_simple_extent_npoints(Object(H5Dget_space(id_), action).id_);
  for (std::size_t part = 0; part < parts; ++part) {
    const std::filesystem::path named = name_from(
        [&](char* name, std::size_t room) { return H5Pget_virtual_filename(layout.id_, part, name, room); });
    const std::string dataset = name_from(
        [&](char* name, std::size_t room) { return H5Pget_virtual_dsetname(layout.id_, part, name, room); });
    // As HDF5 does, look beside this file for one that was moved with it.
    const std::filesystem::path beside =
        own_file.parent_path() / (named.is_absolute() ? named.filename() : named);
    const std::filesystem::path source = named == "."                           ? own_file
                                         : named.is_absolute() && exists(named) ? named
                                                                                : beside;
    const hssize_t numbers =
        H5Sget_select_npoints(Object(H5Pget_virtual_vspace(layout.id_, part), action).id_);
    if (numbers == 0) continue;
    if (!exists(source))
      throw std::runtime_error(fmt::format("{} is partly in {}, which is missing", path(), source.string()));
    const Object file = open_file(source);
    if (!Object(H5Dopen2(file.id_, dataset.c_str(), H5P_DEFAULT), action).has_own_storage()) return false;
    unmapped -= checked(numbers, action);
  }
  return unmapped <= 0;
}

void Object::require_filters() const {
  const Object layout(H5Dget_create_plist(id_), "read " + path());
  for (int place = 0; place < H5Pget_nfilters(layout.id_); ++place) {
    std::array<char, 24> name{};
    const H5Z_filter_t filter = H5Pget_filter2(layout.id_, static_cast<unsigned>(place), nullptr, nullptr,
                                               nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw std::runtime_error(fmt::format(
        "{} is compressed with the filter {} ({}), which this HDF5 lacks; name its plugin's folder in "
        "HDF5_PLUGIN_PATH, or write the file with gzip",
        path(), detail::excerpt(name.data()), filter));
  }
}

bool Object::has_own_storage() const {
  const std::string action = "measure " + path();
  const Object type(H5Dget_type(id_), action);
  const Object layout(H5Dget_create_plist(id_), action);
  auto bytes = static_cast<double>(H5Tget_size(type.id_));
  for (const hsize_t extent : shape()) {
    bytes *= static_cast<double>(extent);
  }
  constexpr double best_compression = 1032;  // The most that deflate can reach.
  const bool compressed = checked(H5Pget_nfilters(layout.id_), action) > 0;
  return static_cast<double>(H5Dget_storage_size(id_)) * (compressed ? best_compression : 1) >= bytes;
}

bool Object::is_plain(hid_t type) const {
  const std::string action = "measure " + path();
  const Object stored(H5Dget_type(id_), action);
  const Object creation(H5Dget_create_plist(id_), action);
  return H5Tequal(stored.id_, type) > 0 && H5Pget_layout(creation.id_) == H5D_CONTIGUOUS && !shape().empty();
}

hsize_t Object::numbers_in_row() const {
  const std::vector<hsize_t> extents = shape();
  return extents.empty() ? 1 : std::reduce(extents.begin() + 1, extents.end(), hsize_t{1}, std::multiplies{});
}

void Object::read_numbers(hid_t type, hsize_t first, hsize_t count, void* values) const {
  if (count == 0) return;
  prepare_library();  // Each thread has its own error stack.
  const std::string action = "read " + path();
  if (is_virtual() && !has_all_sources()) throw std::runtime_error("a part of " + path() + " is missing");
  std::vector<hsize_t> extents = shape();
  const Object in_file(H5Dget_space(id_), action);
  if (!extents.empty()) {
    std::vector<hsize_t> start(extents.size());
    start.front() = first / numbers_in_row();
    extents.front() = count / numbers_in_row();
    checked(H5Sselect_hyperslab(in_file.id_, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr),
            action);
  }
  const Object in_memory(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr), action);
  if (H5Dread(id_, type, in_memory.id_, in_file.id_, H5P_DEFAULT, values) >= 0) return;
  const std::string cause = last_cause();
  require_filters();
  throw std::runtime_error("cannot " + action + ": " + cause);
}

template <class T>
void Object::widen(std::span<T> values, hsize_t first) const {
  const hsize_t batch = (1U << 16U) * std::max<hsize_t>(numbers_in_row(), 1);  // Stays in the cache.
  const hid_t type = native_type<Narrow<T>>();
  std::exception_ptr fault;
  std::vector<Narrow<T>> stored(std::min<hsize_t>(batch, values.size()));
#pragma omp parallel for schedule(dynamic) firstprivate(stored) if (values.size() > batch)
  for (hsize_t done = 0; done < values.size(); done += batch) {
    const hsize_t count = std::min<hsize_t>(batch, values.size() - done);
#pragma omp critical(hdf5)
    try {
      read_numbers(type, first + done, count, stored.data());
    } catch (...) {
      fault = std::current_exception();
    }
    std::copy_n(stored.begin(), count, &values[done]);
  }
  if (fault) std::rethrow_exception(fault);
}

template void Object::widen(std::span<double>, hsize_t) const;
template void Object::widen(std::span<std::uint64_t>, hsize_t) const;

Object Object::create_group(const std::string& name) const {
  return {H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE).id_, H5P_DEFAULT),
          "write " + name};
}

Object Object::write_dataset(const std::string& name, hid_t type, const void* values,
                             const std::vector<hsize_t>& extents) const {
  const std::string action = "write " + name;
  const Object space(extents.empty()
                         ? H5Screate(H5S_SCALAR)
                         : H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr),
                     action);
  const Object layout = timeless(H5P_DATASET_CREATE);
  Object dataset(H5Dcreate2(id_, name.c_str(), type, space.id_, H5P_DEFAULT, layout.id_, H5P_DEFAULT),
                 action);
  checked(H5Dwrite(dataset.id_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), action);
  // A small dataset would wait in a buffer until the destructor, which cannot report a failure.
  checked(H5Dflush(dataset.id_), action);
  return dataset;
}

void Object::write_attribute(const std::string& name, hid_t type, const void* values,
                             std::optional<hsize_t> count) const {
  const std::string action = "write " + name;
  const Object space(count ? H5Screate_simple(1, &*count, nullptr) : H5Screate(H5S_SCALAR), action);
  const Object attribute(H5Acreate2(id_, name.c_str(), type, space.id_, H5P_DEFAULT, H5P_DEFAULT), action);
  checked(H5Awrite(attribute.id_, type, values), action);
}

Object Object::type_of(const std::string& text) {
  const std::string action = "write text";
  Object type(H5Tcopy(H5T_C_S1), action);
  checked(H5Tset_size(type.id_, text.size() + 1), action);
  return type;
}

void Object::set_text(const std::string& name, const std::string& text) const {
  write_attribute(name, type_of(text).id_, text.c_str(), std::nullopt);
}

void Object::write_text(const std::string& name, const std::string& text) const {
  write_dataset(name, type_of(text).id_, text.c_str(), {});
}

std::string Object::read_text() const {
  const Object type(H5Dget_type(id_), "read " + path());
  if (H5Tget_class(type.id_) != H5T_STRING || !shape().empty() || !is_stored()) {
    throw std::runtime_error("damaged: " + path() + " is not text");
  }
  std::string text(H5Tget_size(type.id_), '\0');
  read_numbers(type.id_, 0, 1, text.data());
  return text.substr(0, text.find('\0'));
}

}  // namespace starling::sim::hdf5
