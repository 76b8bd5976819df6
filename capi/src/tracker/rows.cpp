// The calls that make a handle for a row.

#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "capi/src/tracker/tracker.hpp"

using namespace hw;
using namespace hw::capi;
using hw::tracker::CheckedRows;
using hw::tracker::Parents;
using hw::tracker::StreamPartition;

namespace {

// Each of these checks the caller's cells against a stream, and lends them to `use` as CheckedRows.
struct OneRow {
  const headwater_value* values;
  std::size_t count;

  void with_rows(const Stream& stream, const auto& use) const {
    // A short row of numbers needs no allocation.
    constexpr std::size_t kShort = 16;
    if (count <= kShort && is_numbers(stream)) {
      std::array<std::int64_t, kShort> cells;
      for (std::size_t i = 0; i < count; ++i) {
        cells[i] = values[i].type == HEADWATER_DOUBLE ? std::bit_cast<std::int64_t>(values[i].real)
                                                      : values[i].integer;
      }
      return use(CheckedRows(stream, std::span(cells.data(), count)));
    }
    std::vector<Value> row;
    read_row(values, count, stream, row);
    use(CheckedRows(stream, row));
  }

  bool is_numbers(const Stream& stream) const {
    return values != nullptr &&
           std::ranges::equal(std::span(values, count), stream.columns,
                              [](const headwater_value& value, const Field& field) {
                                return static_cast<Type>(value.type) == field.type &&
                                       tracker::is_plain(field.type) && value.reserved == 0;
                              });
  }
};

struct Batch {
  const headwater_batch& batch;
  std::size_t count = batch.column_count;

  void with_rows(const Stream& stream, const auto& use) const {
    std::vector<ColumnView> columns;
    read_batch(batch, stream, columns);
    use(CheckedRows(stream, columns, batch.row_count));
  }
};

// The offsets of a single row's parents.
std::array<std::uint32_t, 2> offsets_of(std::size_t parent_count) {
  if (parent_count > std::numeric_limits<std::uint32_t>::max()) {
    fail(Code::limit, "a row has fewer than 2^32 parents");
  }
  return {0, static_cast<std::uint32_t>(parent_count)};
}

Parents parents_of(const headwater_handle* parents, const std::uint32_t* offsets,
                   std::size_t rows) {
  if (rows == 0) return {};
  if (offsets != nullptr && !std::is_sorted(offsets, offsets + rows + 1)) {
    fail(Code::invalid_argument, "the offsets of parents must never decrease");
  }
  return {array_of(parents, offsets != nullptr ? offsets[rows] : rows, "parents").data(), offsets};
}

Batch derived_cells(const headwater_batch& batch) {
  if (batch.numbers != nullptr) {
    fail(Code::invalid_argument, "batch.numbers must be NULL: only inputs can be given numbers");
  }
  return {batch};
}

void input(headwater_tracker* tracker, headwater_source id, const auto& cells,
           const std::uint64_t* numbers, std::span<headwater_handle> made) {
  tracker::Tracker& core = tracker_of(tracker);
  StreamPartition& table = core.streams().find(id, StreamKind::table);
  cells.with_rows(*table.stream,
                  [&](const CheckedRows& rows) { core.input(table, rows, numbers, made); });
}

void derive(headwater_tracker* tracker, headwater_source id, const Time* times, const auto& cells,
            const Parents& parents, std::span<headwater_handle> made) {
  tracker::Tracker& core = tracker_of(tracker);
  if (id == HEADWATER_NO_STEP) {
    if (cells.count != 0) fail(Code::invalid_argument, "values need a view to be recorded in");
    return core.derive_hidden(parents, made);
  }
  const StreamPartition& view = core.streams().find(id, StreamKind::view);
  array_of(times, made.size(), "times");
  cells.with_rows(*view.stream,
                  [&](const CheckedRows& rows) { core.derive(view, times, rows, parents, made); });
}

void emit(headwater_tracker* tracker, headwater_source id, const Time* times, const auto& cells,
          const Parents& parents, std::uint64_t* first_number, std::span<headwater_handle> made) {
  tracker::Tracker& core = tracker_of(tracker);
  StreamPartition& output = core.streams().find(id, StreamKind::output);
  array_of(times, made.size(), "times");
  cells.with_rows(*output.stream, [&](const CheckedRows& rows) {
    const std::uint64_t first = core.emit(output, times, rows, parents, made);
    if (first_number != nullptr) *first_number = first;
  });
}

}  // namespace

headwater_error* headwater_tracker_input(headwater_tracker* tracker, headwater_source table,
                                         const uint64_t* number, const headwater_value* values,
                                         size_t value_count, headwater_handle* handle) {
  return guard([&] {
    input(tracker, table, OneRow{values, value_count}, number, {&out(handle, "handle"), 1});
  });
}

headwater_error* headwater_tracker_input_batch(headwater_tracker* tracker, headwater_source table,
                                               const headwater_batch* batch,
                                               headwater_handle* handles) {
  return guard([&] {
    const std::span made = out_handles(handles, required(batch, "batch").row_count);
    input(tracker, table, Batch{*batch}, batch->numbers, made);
  });
}

headwater_error* headwater_tracker_derive(headwater_tracker* tracker, headwater_source view,
                                          int64_t time, const headwater_value* values,
                                          size_t value_count, const headwater_handle* parents,
                                          size_t parent_count, headwater_handle* handle) {
  return guard([&] {
    auto& made = out(handle, "handle");
    derive(tracker, view, &time, OneRow{values, value_count},
           parents_of(parents, offsets_of(parent_count).data(), 1), {&made, 1});
  });
}

headwater_error* headwater_tracker_derive_batch(headwater_tracker* tracker, headwater_source view,
                                                const int64_t* times, const headwater_batch* batch,
                                                const headwater_handle* parents,
                                                const uint32_t* offsets,
                                                headwater_handle* handles) {
  return guard([&] {
    const std::span made = out_handles(handles, required(batch, "batch").row_count);
    derive(tracker, view, times, derived_cells(*batch), parents_of(parents, offsets, made.size()),
           made);
  });
}

headwater_error* headwater_tracker_emit(headwater_tracker* tracker, headwater_source output,
                                        int64_t time, const headwater_value* values,
                                        size_t value_count, const headwater_handle* parents,
                                        size_t parent_count, uint64_t* number,
                                        headwater_handle* handle) {
  return guard([&] {
    headwater_handle unwanted = 0;
    auto& made = handle != nullptr ? out(handle, "handle") : unwanted;
    if (number != nullptr) *number = 0;
    emit(tracker, output, &time, OneRow{values, value_count},
         parents_of(parents, offsets_of(parent_count).data(), 1), number, {&made, 1});
    headwater_handle_release(unwanted);
  });
}

headwater_error* headwater_tracker_emit_batch(headwater_tracker* tracker, headwater_source output,
                                              const int64_t* times, const headwater_batch* batch,
                                              const headwater_handle* parents,
                                              const uint32_t* offsets, uint64_t* first_number,
                                              headwater_handle* handles) {
  return guard([&] {
    if (first_number != nullptr) *first_number = 0;
    const std::size_t rows = required(batch, "batch").row_count;
    tracker::OwnedHandles unwanted;
    if (handles == nullptr) unwanted.resize(rows);
    const std::span made = out_handles(handles != nullptr ? handles : unwanted.data(), rows);
    emit(tracker, output, times, derived_cells(*batch), parents_of(parents, offsets, rows),
         first_number, made);
  });
}
