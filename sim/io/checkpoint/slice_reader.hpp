// Reads a rank's even slices of a checkpoint's slots and input masses, from the files that have them.
#pragma once

#include "sim/io/checkpoint/checkpoint.hpp"
#include "sim/io/checkpoint/sealed_file.hpp"
#include "sim/io/storage/file_error.hpp"
#include "sim/particles/field_table.hpp"

namespace starling::sim::detail {

class SliceReader {
 public:
  SliceReader(std::vector<std::filesystem::path> files, const std::vector<CheckpointPart>& parts,
              const Communicator& ranks)
      : files_(std::move(files)) {
    for (const CheckpointPart& part : parts) {
      slots_.push_back(slots_.back() + part.slots);
      masses_.push_back(masses_.back() + part.input_masses);
    }
    own_slots_ = ranks.even_slices(slots_.back()).own();
    own_masses_ = ranks.even_slices(masses_.back()).own();
  }

  /// A rank with nothing to read learns the arrays' names from the first.
  [[nodiscard]] bool needs(std::size_t part) const {
    return own_slots_.part_of({slots_[part], slots_[part + 1]}).size() > 0 ||
           own_masses_.part_of({masses_[part], masses_[part + 1]}).size() > 0 ||
           (part == 0 && own_slots_.size() == 0);
  }

  void read(SavedState& state) {
    for (std::size_t part = 0; part < files_.size(); ++part) {
      if (needs(part)) naming_file(files_[part], [&] { read_part(part); });
    }
    for (auto& [name, bytes] : arrays_)
      (name == input_masses ? state.input_masses : state.arrays[name]) = SavedArray::of(std::move(bytes));
  }

 private:
  void read_part(std::size_t part) {
    const hdf5::Object file = hdf5::Object::open_file(files_[part]);
    const hdf5::Object group = part_of(part_of(file, "Checkpoint"), "State");
    for (const std::string& name : group.child_names()) {
      const bool is_masses = name == input_masses;
      const Field* const field = find_field(is_masses ? "exact_mass" : name);
      if (field == nullptr)
        throw std::runtime_error("its particles have a field that this Starling lacks, " + name +
                                 ": use a newer one");
      const std::vector<std::uint64_t>& bounds = is_masses ? masses_ : slots_;
      const Stretch in_file{bounds[part], bounds[part + 1]};
      const Stretch own = is_masses ? own_masses_ : own_slots_;
      const hdf5::Object dataset = part_of(group, name);
      const std::size_t columns = field->columns;
      if (numbers_in(dataset) != in_file.size() * columns)
        throw std::runtime_error("the saved " + name + " has the wrong size");
      std::vector<std::byte>& bytes = arrays_[name];
      bytes.resize(own.size() * field->bytes());
      with_element(field->element, [&]<class Number>(Number /*type*/) {
        const Stretch rows = own.part_of(in_file);
        dataset.read(
            std::span(reinterpret_cast<Number*>(bytes.data()) + rows.first * columns, rows.size() * columns),
            in_file.part_of(own).first * columns);
      });
    }
  }

  std::vector<std::filesystem::path> files_;
  std::vector<std::uint64_t> slots_{0};  ///< Where each file's begin.
  std::vector<std::uint64_t> masses_{0};
  Stretch own_slots_{};
  Stretch own_masses_{};
  std::map<std::string, std::vector<std::byte>> arrays_;
};

}  // namespace starling::sim::detail
