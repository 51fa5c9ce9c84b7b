#include "sim/io/field_table_file.hpp"

#include <algorithm>
#include <cmath>

#include "sim/io/storage/file_error.hpp"
#include "sim/io/storage/hdf5.hpp"
#include "sim/io/storage/whole_file.hpp"

namespace starling::sim::detail {
namespace {

void check_shape(const std::vector<hsize_t>& shape) {
  const auto suits = [](hsize_t points) { return points >= 8 && points <= 2048; };
  if (shape.size() != 3 || !suits(shape[0]) || !(suits(shape[1]) || shape[1] == 1) || !suits(shape[2]) ||
      shape[0] * shape[1] * shape[2] > 1U << 27U)
    throw std::runtime_error(
        "its Potential needs three axes of 8 to 2048 points, or one in y, and at most 512^3 in all");
}

void check_numbers(const FieldTableFile& table) {
  if (!(table.scale > 0 && table.extent > 0 && std::isfinite(table.extent / table.scale + table.scale)))
    throw std::runtime_error("its Potential needs an Extent and a Scale above zero");
  if (!std::ranges::all_of(table.potential, [](double value) { return std::isfinite(value); }))
    throw std::runtime_error("its Potential is not finite everywhere");
}

}  // namespace

FieldTableFile read_field_table(const std::filesystem::path& path) {
  return naming_file(path, [&] {
    const hdf5::Object file = hdf5::Object::open_file(path);
    const std::optional<hdf5::Object> dataset = file.child("Potential");
    if (!dataset || !dataset->is_stored()) throw std::runtime_error("it has no Potential");
    const std::vector<hsize_t> shape = dataset->shape();
    check_shape(shape);
    const auto number = [&](const char* name) {
      const std::vector<double> numbers = dataset->numbers(name);
      return numbers.size() == 1 ? numbers.front() : 0;
    };
    FieldTableFile table{vector_cast<int>(Vector<hsize_t>{shape[0], shape[1], shape[2]}), number("Extent"),
                         number("Scale"), std::vector<double>(shape[0] * shape[1] * shape[2])};
    dataset->read(std::span(table.potential));
    check_numbers(table);
    return table;
  });
}

void write_field_table(const std::filesystem::path& path, const FieldTableFile& table) {
  write_whole_file(path, [&](const std::filesystem::path& unfinished) {
    const auto [x, y, z] = vector_cast<hsize_t>(table.points);
    check_shape({x, y, z});
    check_numbers(table);
    hdf5::Object file = hdf5::Object::create_file(unfinished);
    {
      const hdf5::Object dataset = file.write_shaped<double>("Potential", table.potential, {x, y, z});
      dataset.set("Extent", table.extent);
      dataset.set("Scale", table.scale);
    }
    file.close();
  });
}

}  // namespace starling::sim::detail
