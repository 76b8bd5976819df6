#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "capi/src/arrow/abi.hpp"
#include "runtime/columns/columns.hpp"

namespace hw::capi {

// An Arrow array with its schema, which it owns until they are moved out. Each maker copies.
class ExportedArray {
 public:
  static ExportedArray of_column(std::string_view name, const ColumnView& column, std::size_t rows,
                                 Digits digits = {});
  static ExportedArray of_numbers(std::string_view name, std::span<const std::uint32_t> numbers);
  static ExportedArray of_numbers(std::string_view name, std::span<const std::uint64_t> numbers);
  static ExportedArray of_struct(std::string_view name, std::span<ExportedArray> fields,
                                 std::size_t rows);
  // A struct of the stream's columns.
  static ExportedArray of_rows(std::string_view name, const Stream& stream, Views columns,
                               std::size_t rows);
  // `ends` says where in `items` each list ends.
  static ExportedArray of_lists(std::string_view name, Selection ends, ExportedArray items);

  ExportedArray(ExportedArray&& other) noexcept { other.move_to(schema_, array_); }
  ~ExportedArray();

  void move_to(ArrowSchema& schema, ArrowArray& array) noexcept {
    schema = std::exchange(schema_, {});
    array = std::exchange(array_, {});
  }

 private:
  // Has no buffers yet. It takes the children.
  ExportedArray(std::string_view name, std::string_view format, std::size_t rows,
                std::span<ExportedArray> children = {});

  template <class Cell>
  Cell* add_buffer(std::size_t count);
  void add_no_nulls();
  void add_copy(const void* bytes, std::size_t size);
  template <class IsSet>
  std::size_t add_bits(const IsSet& is_set);
  void add_decimals(const ColumnView& column);
  void add_strings(const ColumnView& column);

  ArrowSchema schema_{};
  ArrowArray array_{};
};

}  // namespace hw::capi
