#include "runtime/columns/column.hpp"

#include <array>
#include <limits>

#include "runtime/base/error.hpp"
#include "runtime/base/short_bytes.hpp"

namespace hw {
namespace {

constexpr auto kAscending = [] {
  std::array<std::uint32_t, kBatchRows> rows{};
  for (std::uint32_t row = 0; row < rows.size(); ++row) rows[row] = row;
  return rows;
}();

constexpr std::uint32_t kNoOffsets[] = {0};

}  // namespace

Selection first_rows(std::size_t count) { return {kAscending.data(), count}; }

Value ColumnView::value(std::size_t row) const {
  if (is_null(row)) return {};
  return with_cell_type(type, [&]<class Cell>(Cell) -> Value {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      return {.type = type, .bytes = at<Cell>(row)};
    } else if constexpr (std::is_same_v<Cell, double>) {
      return {.type = type, .real = at<Cell>(row)};
    } else {
      return {type, at<Cell>(row)};
    }
  });
}

ColumnView ColumnView::from(std::size_t first_row) const {
  ColumnView rest = *this;
  if (nulls != nullptr) rest.nulls += first_row;
  if (has_offsets(type)) {
    rest.offsets += first_row;
  } else {
    rest.values = cells<char>() + first_row * (type == Type::boolean ? 1 : sizeof(std::int64_t));
  }
  return rest;
}

std::size_t Column::bytes_held() const {
  return sizeof(Column) + values_.bytes_held() + offsets_.bytes_held() + nulls_.bytes_held();
}

ColumnView Column::view() const {
  return {type_, values_.data(), offsets_.empty() ? kNoOffsets : offsets_.data(),
          nulls_.empty() ? nullptr : nulls_.data()};
}

void Column::clear() {
  size_ = 0;
  values_.clear();
  offsets_.clear();
  nulls_.clear();
}

void Column::append(const Value& value) {
  switch (type_) {
    case Type::text:
    case Type::bytes:
    case Type::decimal:
      append_bytes(value.type == Type::null ? std::string_view() : value.bytes);
      break;
    case Type::real:
      *extend<double>(1) = value.real;
      break;
    case Type::boolean:
      *extend<std::uint8_t>(1) = value.integer != 0 ? 1 : 0;
      break;
    case Type::null:
    case Type::bigint:
    case Type::timestamp:
      *extend<std::int64_t>(1) = value.integer;
      break;
  }
  if (value.type == Type::null) set_null(size_ - 1);
}

void Column::append(const ColumnView& source, Selection rows) {
  if (rows.empty()) return;
  with_cell_type(type_, [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      std::size_t bytes = 0;
      for (const std::uint32_t row : rows) bytes += source.at<Cell>(row).size();
      char* to = extend_bytes(bytes);
      std::uint32_t* end = offsets_.extend(rows.size());
      // Copies, which the compiler knows that no write of a byte can change.
      const ColumnView from = source;
      const char* start = values_.data();
      for (const std::uint32_t row : rows) {
        to = move_bytes(to, from.at<Cell>(row));
        *end++ = static_cast<std::uint32_t>(to - start);
      }
      grow(rows.size());
    } else {
      const Cell* from = source.cells<Cell>();
      Cell* to = extend<Cell>(rows.size());
      for (const std::uint32_t row : rows) *to++ = from[row];
    }
  });
  const auto is_null = [nulls = source.nulls](std::uint32_t row) { return nulls[row] != 0; };
  if (source.nulls == nullptr || std::none_of(rows.begin(), rows.end(), is_null)) return;
  nulls_.resize(size_, 0);
  std::transform(rows.begin(), rows.end(), nulls_.end() - rows.size(), is_null);
}

void Column::append(const ColumnView& source, std::size_t first_row, std::size_t count) {
  if (count == 0) return;
  with_cell_type(type_, [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      const std::uint32_t* from = source.offsets + first_row;
      const std::uint32_t shift = static_cast<std::uint32_t>(values_.size()) - from[0];
      const std::size_t bytes = from[count] - from[0];
      std::copy_n(source.cells<char>() + from[0], bytes, extend_bytes(bytes));
      std::transform(from + 1, from + 1 + count, offsets_.extend(count),
                     [shift](std::uint32_t end) { return end + shift; });
      grow(count);
    } else {
      std::copy_n(source.cells<Cell>() + first_row, count, extend<Cell>(count));
    }
  });
  if (source.nulls == nullptr) return;
  const std::span flags(source.nulls + first_row, count);
  const auto is_null = [](std::uint8_t flag) { return flag != 0; };
  if (std::none_of(flags.begin(), flags.end(), is_null)) return;
  nulls_.resize(size_, 0);
  std::transform(flags.begin(), flags.end(), nulls_.end() - count, is_null);
}

void Column::append_bytes(std::string_view bytes) {
  std::copy(bytes.begin(), bytes.end(), extend_bytes(bytes.size()));
  offsets_.push_back(static_cast<std::uint32_t>(values_.size()));
  grow(1);
}

void Column::append_nulls(std::size_t count) {
  if (count == 0) return;
  with_cell_type(type_, [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      extend_bytes(0);
      offsets_.resize(offsets_.size() + count, offsets_.back());
      grow(count);
    } else {
      std::fill_n(extend<Cell>(count), count, Cell{});
    }
  });
  nulls_.resize(size_, 0);
  std::fill_n(nulls_.end() - count, count, 1);
}

void Column::keep_in_place(Selection rows) {
  if (rows.empty()) return clear();
  with_cell_type(type_, [&]<class Cell>(Cell) {
    if constexpr (std::is_same_v<Cell, std::string_view>) {
      std::uint32_t end = 0;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::uint32_t from = offsets_[rows[i]];
        const std::uint32_t bytes = offsets_[rows[i] + 1] - from;
        move_bytes(values_.data() + end, {values_.data() + from, bytes});
        offsets_[i] = std::exchange(end, end + bytes);
      }
      offsets_[rows.size()] = end;
      offsets_.resize(rows.size() + 1);
      values_.resize(end);
    } else {
      move_to_front(reinterpret_cast<Cell*>(values_.data()), rows);
      values_.resize(rows.size() * sizeof(Cell));
    }
  });
  size_ = rows.size();
  if (nulls_.empty()) return;
  move_to_front(nulls_.data(), rows);
  nulls_.resize(size_);
}

char* Column::extend_bytes(std::size_t bytes) {
  if (values_.size() + bytes > std::numeric_limits<std::uint32_t>::max()) {
    fail(Code::limit, "one column of an operator's state would hold more than 4 GiB of text");
  }
  if (offsets_.empty()) offsets_.push_back(0);
  return values_.extend(bytes);
}

void Column::set_null(std::size_t row) {
  nulls_.resize(size_, 0);
  nulls_[row] = 1;
}

}  // namespace hw
