// Names the arrays whose entries go to another rank. A record is one entry of each, in 32-bit words.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "sim/particles/field_table.hpp"

namespace starling::sim::detail {

struct RecordWord {
  std::byte* first;
  std::uint16_t stride;  ///< An entry of one or two bytes takes a whole word.
  bool is_by_record;     ///< The array has an entry for each record, and not for each node or particle.

  [[nodiscard]] STARLING_INLINE std::uint32_t load(Index entry) const {
    const std::byte* const at = first + std::size_t{entry} * stride;
    return stride >= 4   ? read<std::uint32_t>(at)
           : stride == 2 ? read<std::uint16_t>(at)
                         : read<std::uint8_t>(at);
  }

  STARLING_INLINE void store(Index entry, std::uint32_t word) const {
    std::byte* const at = first + std::size_t{entry} * stride;
    stride >= 4   ? write<std::uint32_t>(at, word)
    : stride == 2 ? write<std::uint16_t>(at, word)
                  : write<std::uint8_t>(at, word);
  }

 private:
  template <class T>
  STARLING_INLINE static std::uint32_t read(const std::byte* at) {
    T value = 0;
    std::memcpy(&value, __builtin_assume_aligned(at, sizeof(T)), sizeof(T));
    return value;
  }

  template <class T>
  STARLING_INLINE static void write(std::byte* at, std::uint32_t word) {
    const auto value = static_cast<T>(word);
    std::memcpy(__builtin_assume_aligned(at, sizeof(T)), &value, sizeof(T));
  }
};

/// An array that is null, as in a run that lacks it, is left out.
class Columns {
 public:
  template <class... T>
  explicit Columns(T*... arrays) {
    add(arrays...);
  }

  template <class... T>
  Columns& add(T*... arrays) {
    static_assert(((sizeof(T) <= 2 || alignof(T) >= 4) && ...));
    (add_bytes(arrays, sizeof(T), false), ...);
    return *this;
  }

  template <class T>
  Columns& add_by_record(T* array) {
    add_bytes(array, sizeof(T), true);
    return *this;
  }

  Columns& add_field(const Field& field, const ParticleArrays& particles) {
    add_bytes(field.array_in(particles), field.bytes(), false);
    return *this;
  }

  /// Names that are no fields are passed over.
  Columns& add_fields(const std::vector<std::string_view>& names, const ParticleArrays& particles) {
    for (const std::string_view name : names) {
      if (const Field* field = find_field(name)) add_field(*field, particles);
    }
    return *this;
  }

  [[nodiscard]] std::span<const RecordWord> words() const { return words_; }

 private:
  void add_bytes(void* array, std::size_t bytes, bool is_by_record) {
    for (std::size_t offset = 0; array != nullptr && offset < bytes; offset += sizeof(std::uint32_t))
      words_.push_back(
          {static_cast<std::byte*>(array) + offset, static_cast<std::uint16_t>(bytes), is_by_record});
  }

  std::vector<RecordWord> words_;
};

}  // namespace starling::sim::detail
