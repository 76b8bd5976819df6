#include "capi/src/arrow/exported.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "runtime/base/error.hpp"

namespace hw::capi {
namespace {

constexpr std::int64_t kNullable = 2;
constexpr std::size_t kLargestOffset = std::numeric_limits<std::int32_t>::max();

// What a schema or an array points to. Each child has its own, as a consumer may move one away.
template <class ArrowStruct>
struct PrivateData {
  explicit PrivateData(std::size_t child_count) : children(child_count) {
    for (ArrowStruct& child : children) pointers.push_back(&child);
  }
  PrivateData(const PrivateData&) = delete;
  PrivateData& operator=(const PrivateData&) = delete;
  ~PrivateData() {
    for (ArrowStruct& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  std::vector<ArrowStruct> children;
  std::vector<ArrowStruct*> pointers;
  std::string name;
  std::string format;
  std::array<Buffer<char>, 3> buffers;
  std::array<const void*, 3> addresses{};
};

template <class ArrowStruct>
PrivateData<ArrowStruct>& data_of(ArrowStruct& owner) {
  return *static_cast<PrivateData<ArrowStruct>*>(owner.private_data);
}

template <class ArrowStruct>
void give(ArrowStruct& owner, std::unique_ptr<PrivateData<ArrowStruct>> data) noexcept {
  owner.n_children = static_cast<std::int64_t>(data->children.size());
  owner.children = data->pointers.data();
  owner.private_data = data.release();
  owner.release = [](ArrowStruct* released) {
    delete &data_of(*released);
    released->release = nullptr;
  };
}

const char* format_of(Type type) {
  switch (type) {
    case Type::null:
    case Type::decimal:  // its format has its digits
      break;
    case Type::boolean:
      return "b";
    case Type::bigint:
      return "l";
    case Type::real:
      return "g";
    case Type::text:
      return "u";
    case Type::bytes:
      return "z";
    case Type::timestamp:
      return "tsu:UTC";
  }
  fail(Code::internal, "a column has no type");
}

}  // namespace

ExportedArray::ExportedArray(std::string_view name, std::string_view format, std::size_t rows,
                             std::span<ExportedArray> children) {
  auto fields = std::make_unique<PrivateData<ArrowSchema>>(children.size());
  auto columns = std::make_unique<PrivateData<ArrowArray>>(children.size());
  fields->name = name;
  fields->format = format;
  for (std::size_t i = 0; i < children.size(); ++i) {
    children[i].move_to(fields->children[i], columns->children[i]);
  }
  schema_ = {.format = fields->format.c_str(), .name = fields->name.c_str()};
  array_ = {.length = static_cast<std::int64_t>(rows), .buffers = columns->addresses.data()};
  give(schema_, std::move(fields));
  give(array_, std::move(columns));
}

ExportedArray::~ExportedArray() {
  if (schema_.release != nullptr) schema_.release(&schema_);
  if (array_.release != nullptr) array_.release(&array_);
}

template <class Cell>
Cell* ExportedArray::add_buffer(std::size_t count) {
  Buffer<char>& buffer = data_of(array_).buffers[array_.n_buffers];
  buffer.resize(std::max<std::size_t>(1, count * sizeof(Cell)));
  array_.buffers[array_.n_buffers++] = buffer.data();
  return reinterpret_cast<Cell*>(buffer.data());
}

// Leaves the bitmap of valid rows out.
void ExportedArray::add_no_nulls() { ++array_.n_buffers; }

void ExportedArray::add_copy(const void* bytes, std::size_t size) {
  std::copy_n(static_cast<const char*>(bytes), size, add_buffer<char>(size));
}

// Returns how many bits are set.
template <class IsSet>
std::size_t ExportedArray::add_bits(const IsSet& is_set) {
  const std::size_t rows = array_.length;
  auto* bits = add_buffer<std::uint8_t>((rows + 7) / 8);
  std::fill_n(bits, (rows + 7) / 8, 0);
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!is_set(row)) continue;
    bits[row / 8] |= 1 << row % 8;
    ++count;
  }
  return count;
}

// A NULL cell's bytes are left out, as they need not be UTF-8.
void ExportedArray::add_strings(const ColumnView& column) {
  const std::size_t rows = array_.length;
  const auto cell = [&](std::size_t row) {
    return column.is_null(row) ? std::string_view() : column.at<std::string_view>(row);
  };
  auto* offsets = add_buffer<std::int32_t>(rows + 1);
  std::size_t size = offsets[0] = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    size += cell(row).size();
    if (size > kLargestOffset) fail(Code::limit, "an Arrow column holds under 2 GiB of text");
    offsets[row + 1] = static_cast<std::int32_t>(size);
  }
  char* bytes = add_buffer<char>(size);
  for (std::size_t row = 0; row < rows; ++row) cell(row).copy(bytes + offsets[row], size);
}

void ExportedArray::add_decimals(const ColumnView& column) {
  const std::size_t rows = array_.length;
  char* cells = add_buffer<char>(rows * sizeof(Int128));
  for (std::size_t row = 0; row < rows; ++row) {
    const Int128 units =
        column.is_null(row) ? 0 : read_decimal(column.at<std::string_view>(row)).units;
    std::memcpy(cells + row * sizeof(units), &units, sizeof(units));
  }
}

ExportedArray ExportedArray::of_column(std::string_view name, const ColumnView& column,
                                       std::size_t rows, Digits digits) {
  const bool is_decimal = column.type == Type::decimal;
  ExportedArray made(
      name,
      is_decimal ? fmt::format("d:{},{}", digits.precision, digits.scale) : format_of(column.type),
      rows);
  made.schema_.flags = kNullable;
  if (column.nulls == nullptr) {
    std::fill_n(made.add_buffer<std::uint8_t>((rows + 7) / 8), (rows + 7) / 8, 0xFF);
  } else {
    made.array_.null_count = rows - made.add_bits([&](auto row) { return !column.is_null(row); });
  }
  if (column.type == Type::boolean) {
    made.add_bits([&](auto row) { return column.at<std::uint8_t>(row) != 0; });
  } else if (is_decimal) {
    made.add_decimals(column);
  } else if (has_offsets(column.type)) {
    made.add_strings(column);
  } else {
    made.add_copy(column.values, rows * sizeof(std::int64_t));
  }
  return made;
}

ExportedArray ExportedArray::of_numbers(std::string_view name,
                                        std::span<const std::uint32_t> numbers) {
  ExportedArray made(name, "I", numbers.size());
  made.add_no_nulls();
  made.add_copy(numbers.data(), numbers.size_bytes());
  return made;
}

ExportedArray ExportedArray::of_numbers(std::string_view name,
                                        std::span<const std::uint64_t> numbers) {
  ExportedArray made(name, "L", numbers.size());
  made.add_no_nulls();
  made.add_copy(numbers.data(), numbers.size_bytes());
  return made;
}

ExportedArray ExportedArray::of_struct(std::string_view name, std::span<ExportedArray> fields,
                                       std::size_t rows) {
  ExportedArray made(name, "+s", rows, fields);
  made.add_no_nulls();
  return made;
}

ExportedArray ExportedArray::of_rows(std::string_view name, const Stream& stream, Views columns,
                                     std::size_t rows) {
  std::vector<ExportedArray> fields;
  fields.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    fields.push_back(of_column(stream.columns[i].name, columns[i], rows, stream.columns[i].digits));
  }
  return of_struct(name, fields, rows);
}

ExportedArray ExportedArray::of_lists(std::string_view name, Selection ends, ExportedArray items) {
  if (std::cmp_greater(items.array_.length, kLargestOffset)) {
    fail(Code::limit, "the lists of an Arrow column hold under 2^31 items");
  }
  ExportedArray made(name, "+l", ends.size(), {&items, 1});
  made.add_no_nulls();
  auto* offsets = made.add_buffer<std::uint32_t>(ends.size() + 1);
  offsets[0] = 0;
  std::copy(ends.begin(), ends.end(), offsets + 1);
  return made;
}

}  // namespace hw::capi
