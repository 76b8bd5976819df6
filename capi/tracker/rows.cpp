// The calls that make a handle for a row.

#include <limits>
#include <vector>

#include "capi/tracker/tracker.hpp"

using namespace hw;
using namespace hw::capi;
using hw::tracker::Parents;
using hw::tracker::Rows;
using hw::tracker::Source;

namespace {

// One row's cells, or a batch's, checked against their stream.
class Cells {
 public:
  Cells(const headwater_value* values, std::size_t count) : values_(values), count_(count) {}
  explicit Cells(const headwater_batch& batch) : batch_(&batch), count_(batch.column_count) {}

  bool empty() const { return count_ == 0; }

  Rows read(const Stream& stream) {
    if (batch_ == nullptr) {
      read_row(values_, count_, stream, row_);
      return {stream, row_};
    }
    read_batch(*batch_, stream, columns_);
    return {stream, columns_, batch_->row_count};
  }

 private:
  const headwater_batch* batch_ = nullptr;
  const headwater_value* values_ = nullptr;
  std::size_t count_;
  std::vector<Value> row_;
  std::vector<ColumnView> columns_;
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

Cells derived_cells(const headwater_batch& batch) {
  if (batch.numbers != nullptr) {
    fail(Code::invalid_argument, "batch.numbers must be NULL: only inputs can be given numbers");
  }
  return Cells(batch);
}

void input(headwater_tracker* tracker, headwater_source id, Cells cells,
           const std::uint64_t* numbers, std::span<headwater_handle> made) {
  tracker::Tracker& core = core_of(tracker);
  Source& table = core.catalog().find(id, StreamKind::table);
  core.input(table, cells.read(*table.stream), numbers, made);
}

void derive(headwater_tracker* tracker, headwater_source id, const Time* times, Cells cells,
            const Parents& parents, std::span<headwater_handle> made) {
  tracker::Tracker& core = core_of(tracker);
  if (id == HEADWATER_NO_STEP) {
    if (!cells.empty()) fail(Code::invalid_argument, "values need a view to be recorded in");
    return core.link(parents, made);
  }
  const Source& view = core.catalog().find(id, StreamKind::view);
  core.step(view, array_of(times, made.size(), "times").data(), cells.read(*view.stream), parents,
            made);
}

void emit(headwater_tracker* tracker, headwater_source id, const Time* times, Cells cells,
          const Parents& parents, std::uint64_t* first_number, std::span<headwater_handle> made) {
  tracker::Tracker& core = core_of(tracker);
  Source& output = core.catalog().find(id, StreamKind::output);
  const std::uint64_t first = core.emit(output, array_of(times, made.size(), "times").data(),
                                        cells.read(*output.stream), parents, made);
  if (first_number != nullptr) *first_number = first;
}

}  // namespace

headwater_error* headwater_tracker_input(headwater_tracker* tracker, headwater_source table,
                                         const uint64_t* number, const headwater_value* values,
                                         size_t value_count, headwater_handle* handle) {
  return guard(
      [&] { input(tracker, table, {values, value_count}, number, {&out(handle, "handle"), 1}); });
}

headwater_error* headwater_tracker_input_batch(headwater_tracker* tracker, headwater_source table,
                                               const headwater_batch* batch,
                                               headwater_handle* handles) {
  return guard([&] {
    const std::span made = out_handles(handles, required(batch, "batch").row_count);
    input(tracker, table, Cells(*batch), batch->numbers, made);
  });
}

headwater_error* headwater_tracker_derive(headwater_tracker* tracker, headwater_source view,
                                          int64_t time, const headwater_value* values,
                                          size_t value_count, const headwater_handle* parents,
                                          size_t parent_count, headwater_handle* handle) {
  return guard([&] {
    auto& made = out(handle, "handle");
    derive(tracker, view, &time, {values, value_count},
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
    emit(tracker, output, &time, {values, value_count},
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
    tracker::Held unwanted;
    if (handles == nullptr) unwanted.resize(rows);
    const std::span made = out_handles(handles != nullptr ? handles : unwanted.data(), rows);
    emit(tracker, output, times, derived_cells(*batch), parents_of(parents, offsets, rows),
         first_number, made);
  });
}
