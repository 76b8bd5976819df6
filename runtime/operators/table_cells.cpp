#include "runtime/operators/table_cells.hpp"

#include "runtime/columns/validation.hpp"
#include "runtime/expr/casts.hpp"

namespace hw::engine {

TableCells::TableCells(const Stream& stream, plan::Table& plan)
    : stream_(stream),
      plan_(plan),
      given_{stream.index, stream.name},
      changes_cells_(!plan.generated.empty()),
      views_(stream.columns.size()),
      copies_(types_of(stream)) {
  for (std::size_t i = 0; i < stream.columns.size(); ++i) {
    if (std::ranges::count(plan.generated, i, &plan::Table::Generated::column) != 0) continue;
    if (std::cmp_equal(i, stream.time_column)) {
      given_.time_column = static_cast<std::int32_t>(places_.size());
    }
    places_.push_back(i);
    given_.columns.push_back(stream.columns[i]);
    changes_cells_ |= stream.columns[i].type == Type::decimal;
  }
}

Views TableCells::complete(Views columns, std::size_t count, Failures& malformed) {
  if (!changes_cells_) {
    find_malformed(stream_, columns, count, malformed);
    return columns;
  }
  copies_.clear();
  given_views_.clear();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    given_views_.push_back(columns[i].type == Type::decimal ? respelt(columns[i], count, places_[i])
                                                            : columns[i]);
    views_[places_[i]] = given_views_.back();
  }
  find_malformed(given_, given_views_, count, malformed);
  if (!plan_.generated.empty()) generate(count, malformed);
  return views_;
}

// A cell that is no such number stays as it is, and makes its row malformed.
ColumnView TableCells::respelt(const ColumnView& decimals, std::size_t count, std::size_t column) {
  const Digits digits = stream_.columns[column].digits;
  for (std::size_t row = 0; row < count; ++row) {
    Value cell = decimals.value(row);
    const std::optional<Decimal> number = is_canonical(cell.bytes, digits)
                                              ? std::nullopt
                                              : parse_decimal(trimmed(cell.bytes), digits);
    const DecimalText text = number ? DecimalText(*number) : DecimalText();
    if (number) cell.bytes = text;
    copies_[column].append(cell);
  }
  return copies_[column].view();
}

void TableCells::generate(std::size_t count, Failures& malformed) {
  Buffer<std::uint32_t> rows;
  Failures failures;
  for (const auto& [column, expression] : plan_.generated) {
    // Expressions count on sound cells, so they skip the rows that are malformed so far.
    rows.clear();
    auto fault = malformed.begin();
    for (std::uint32_t row = 0; row < count; ++row) {
      fault != malformed.end() && fault->row == row ? void(++fault) : rows.push_back(row);
    }
    const ColumnView made =
        rows.empty() ? ColumnView() : expression->evaluate({views_, count}, rows, failures);
    Column& copy = copies_[column];
    for (const std::uint32_t row : rows) {
      copy.append_nulls(row - copy.size());
      copy.append(made.value(row));
    }
    copy.append_nulls(count - copy.size());
    views_[column] = copy.view();
    for (const Failure& failure : std::exchange(failures, {})) {
      malformed.push_back({failure.row, stream_.columns[column].name + ": " + failure.message});
    }
    keep_first_of_each_row(malformed);
  }
  find_malformed(stream_, views_, count, failures);
  malformed.insert(malformed.end(), failures.begin(), failures.end());
  keep_first_of_each_row(malformed);
}

}  // namespace hw::engine
