// Copying results to an Arrow struct array.

#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "capi/src/arrow/abi.hpp"
#include "capi/src/guard.hpp"
#include "capi/src/rows.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

constexpr std::int64_t kNullable = 2;

// What a schema or an array points to. Each child has its own, as a consumer may move one away.
template <class Node>
struct Parts {
  explicit Parts(std::size_t child_count) : children(child_count) {
    for (Node& child : children) pointers.push_back(&child);
  }
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  ~Parts() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  std::vector<Node> children;
  std::vector<Node*> pointers;
  std::string name;
  std::vector<Buffer<char>> buffers;
  std::vector<const void*> addresses;
};

template <class Node>
Node owning(std::unique_ptr<Parts<Node>> parts, Node node) noexcept {
  node.n_children = static_cast<std::int64_t>(parts->children.size());
  node.children = parts->pointers.data();
  node.private_data = parts.release();
  node.release = [](Node* released) {
    delete static_cast<Parts<Node>*>(released->private_data);
    released->release = nullptr;
  };
  return node;
}

ArrowSchema schema_of(const headwater_field& field) {
  constexpr const char* kFormats[] = {"n", "b", "l", "g", "u", "z", "tsu:UTC"};
  const char* format = kFormats[static_cast<std::size_t>(column_type_of(field.type))];
  auto parts = std::make_unique<Parts<ArrowSchema>>(0);
  const char* name = (parts->name = bytes_of(field.name, "a column's name")).c_str();
  return owning(std::move(parts), {.format = format, .name = name, .flags = kNullable});
}

template <class Cell>
Cell* add_buffer(Parts<ArrowArray>& parts, std::size_t count) {
  Buffer<char>& buffer = parts.buffers.emplace_back();
  buffer.assign(std::max<std::size_t>(1, count * sizeof(Cell)), 0);
  parts.addresses.push_back(buffer.data());
  return reinterpret_cast<Cell*>(buffer.data());
}

// Returns how many bits are set.
std::size_t add_bits(Parts<ArrowArray>& parts, std::size_t rows, const auto& is_set) {
  auto* bits = add_buffer<std::uint8_t>(parts, (rows + 7) / 8);
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!is_set(row)) continue;
    bits[row / 8] |= 1 << row % 8;
    ++count;
  }
  return count;
}

// A NULL cell's bytes are left out, as they need not be UTF-8.
void add_strings(Parts<ArrowArray>& parts, const ColumnView& column, std::size_t rows) {
  auto* offsets = add_buffer<std::int32_t>(parts, rows + 1);
  std::size_t size = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    size += column.value(row).bytes.size();
    if (size > std::numeric_limits<std::int32_t>::max()) {
      fail(Code::limit, "an Arrow column holds under 2 GiB of text");
    }
    offsets[row + 1] = static_cast<std::int32_t>(size);
  }
  char* bytes = add_buffer<char>(parts, size);
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::copy(column.value(row).bytes, bytes + offsets[row]);
  }
}

ArrowArray array_of(std::unique_ptr<Parts<ArrowArray>> parts, std::size_t rows,
                    std::size_t nulls) noexcept {
  const ArrowArray array{.length = static_cast<std::int64_t>(rows),
                         .null_count = static_cast<std::int64_t>(nulls),
                         .n_buffers = static_cast<std::int64_t>(parts->addresses.size()),
                         .buffers = parts->addresses.data()};
  return owning(std::move(parts), array);
}

ArrowArray copy_column(const ColumnView& column, std::size_t rows) {
  auto parts = std::make_unique<Parts<ArrowArray>>(0);
  const std::size_t valid = add_bits(*parts, rows, [&](auto row) { return !column.is_null(row); });
  if (column.type == Type::boolean) {
    add_bits(*parts, rows, [&](auto row) { return column.at<std::uint8_t>(row) != 0; });
  } else if (has_offsets(column.type)) {
    add_strings(*parts, column, rows);
  } else {
    const std::size_t size = rows * sizeof(std::int64_t);
    std::copy_n(column.cells<char>(), size, add_buffer<char>(*parts, size));
  }
  return array_of(std::move(parts), rows, rows - valid);
}

}  // namespace

headwater_error* headwater_results_to_arrow(const headwater_results* results, ArrowSchema* schema,
                                            ArrowArray* array) {
  if (array != nullptr) *array = {};
  return guard([&] {
    out(schema, "schema");
    required(array, "array");
    const headwater_batch& batch = required(results, "results").batch;
    const headwater_stream& view = required(results->view, "results.view");
    if (view.column_count != batch.column_count) {
      fail(Code::invalid_argument, "the results do not have the columns of their view");
    }
    auto fields = std::make_unique<Parts<ArrowSchema>>(view.column_count);
    auto columns = std::make_unique<Parts<ArrowArray>>(view.column_count);
    columns->addresses.push_back(nullptr);  // no row is NULL
    for (std::size_t i = 0; i < view.column_count; ++i) {
      fields->children[i] = schema_of(view.columns[i]);
      const Field field{fields->children[i].name, column_type_of(view.columns[i].type)};
      columns->children[i] =
          copy_column(column_of(batch.columns[i], batch.row_count, field), batch.row_count);
    }
    *schema = owning(std::move(fields), {.format = "+s", .name = ""});
    *array = array_of(std::move(columns), batch.row_count, 0);
  });
}
