#include "capi/src/callback.hpp"
#include "capi/src/pipeline/handle.hpp"
#include "runtime/base/text.hpp"

// Giving a pipeline rows, and telling it the time.
using namespace hw;
using namespace hw::capi;
using namespace hw::engine;

namespace {

[[noreturn]] void fail_until_pulled(std::size_t taken) {
  fail(Code::limit, "memory_limit reached after {} rows: pull the results and rejections first",
       taken);
}

// Views of one row's cells, which point into `values` and `offsets`.
void view_row(const Stream& table, std::vector<Value>& values, std::vector<std::uint32_t>& offsets,
              std::vector<ColumnView>& views) {
  static constexpr std::uint8_t kBytes[] = {0, 1};
  views.clear();
  offsets.assign(2 * values.size(), 0);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Value& value = values[i];
    ColumnView view{table.columns[i].type, &value.integer, &offsets[2 * i],
                    value.type == Type::null ? &kBytes[1] : nullptr};
    if (view.type == Type::real) view.values = &value.real;
    if (view.type == Type::boolean) view.values = &kBytes[value.integer];
    if (has_offsets(view.type)) {
      // A longer cell is malformed whatever its length, so the rest need not be looked at.
      view.values = value.bytes.data();
      offsets[2 * i + 1] =
          static_cast<std::uint32_t>(std::min(value.bytes.size(), kMaxRowBytes + 1));
    }
    views.push_back(view);
  }
}

// A caller may fill all of a table's columns, or leave out those that are generated. In the first
// case, the others are copied to `kept`, which `cells` and `count` then describe.
template <class Cell>
void drop_generated(const Table& table, const Cell*& cells, std::size_t& count,
                    std::vector<Cell>& kept) {
  const auto& generated = table.plan().generated;
  if (generated.empty() || cells == nullptr || count != table.stream().columns.size()) return;
  for (std::size_t i = 0; i < count; ++i) {
    if (std::ranges::count(generated, i, &plan::Table::Generated::column) == 0)
      kept.push_back(cells[i]);
  }
  cells = kept.data();
  count = kept.size();
}

template <class Action>
headwater_error* act_on(headwater_pipeline* pipeline, Action action) {
  return guard(
      [&] { use(pipeline, [&](headwater_pipeline& handle) { action(handle.pipeline); }); });
}

bool stage_only_row(headwater_pipeline& handle, headwater_source source,
                    const std::uint64_t* number) {
  handle.values.clear();
  for (const ColumnView& column : handle.views) handle.values.push_back(column.value(0));
  return handle.pipeline.stage(source, handle.values, number);
}

headwater_error* push_batch(headwater_pipeline* pipeline, headwater_source source,
                            const headwater_batch* batch, const BatchOwner* owner, size_t* taken) {
  std::size_t count = 0;
  headwater_error* error = act_on(pipeline, [&](Pipeline& target) {
    const Table& table = target.table_of(source);
    headwater_batch given = required(batch, "batch");
    std::vector<headwater_column> columns;
    drop_generated(table, given.columns, given.column_count, columns);
    read_batch(given, table.given(), pipeline->views);
    if (batch->row_count == 1 && stage_only_row(*pipeline, source, batch->numbers)) {
      count = 1;
      return;
    }
    target.push(source, {pipeline->views, batch->numbers, {}, owner}, batch->row_count, count);
    if (taken == nullptr && count < batch->row_count) fail_until_pulled(count);
  });
  if (taken != nullptr) *taken = count;
  return error;
}

}  // namespace

headwater_error* headwater_pipeline_open_source(headwater_pipeline* pipeline, headwater_text table,
                                                uint32_t partition, headwater_source* source) {
  if (source != nullptr) *source = 0;
  return act_on(pipeline, [&](Pipeline& target) {
    auto& opened = out(source, "source");
    opened = target.open_source(text_of(table, "table"), partition);
  });
}

headwater_error* headwater_pipeline_push(headwater_pipeline* pipeline, headwater_source source,
                                         const headwater_batch* batch, size_t* taken) {
  return push_batch(pipeline, source, batch, nullptr, taken);
}

headwater_error* headwater_pipeline_push_owned(headwater_pipeline* pipeline,
                                               headwater_source source,
                                               const headwater_batch* batch,
                                               const headwater_owner* owner, size_t* taken) {
  if (taken != nullptr) *taken = 0;
  BatchOwner shared;
  headwater_error* error = guard([&] {
    Callbacks<headwater_owner> finalizer(owner, "owner");
    shared = std::make_shared<Callbacks<headwater_owner>>(std::move(finalizer));
  });
  return error != nullptr ? error : push_batch(pipeline, source, batch, &shared, taken);
}

headwater_error* headwater_pipeline_push_row(headwater_pipeline* pipeline, headwater_source source,
                                             const headwater_value* values, size_t value_count) {
  return act_on(pipeline, [&](Pipeline& target) {
    const Stream& table = target.table_of(source).given();
    std::vector<headwater_value> given;
    drop_generated(target.table_of(source), values, value_count, given);
    read_row(values, value_count, table, pipeline->values);
    if (target.stage(source, pipeline->values, nullptr)) return;
    view_row(table, pipeline->values, pipeline->offsets, pipeline->views);
    std::size_t taken = 0;
    target.push(source, {pipeline->views}, 1, taken);
    if (taken == 0) fail_until_pulled(0);
  });
}

headwater_error* headwater_pipeline_push_malformed(headwater_pipeline* pipeline,
                                                   headwater_source source, const uint64_t* number,
                                                   headwater_text message) {
  return act_on(pipeline, [&](Pipeline& target) {
    target.push_malformed(source, number, repaired_utf8(bytes_of(message, "message")));
  });
}

headwater_error* headwater_pipeline_advance(headwater_pipeline* pipeline, headwater_source source,
                                            int64_t watermark) {
  return act_on(pipeline, [&](Pipeline& target) { target.advance(source, watermark); });
}

headwater_error* headwater_pipeline_idle(headwater_pipeline* pipeline, headwater_source source) {
  return act_on(pipeline, [&](Pipeline& target) { target.idle(source); });
}

headwater_error* headwater_pipeline_close_source(headwater_pipeline* pipeline,
                                                 headwater_source source) {
  return act_on(pipeline, [&](Pipeline& target) { target.close(source); });
}

headwater_error* headwater_pipeline_finish(headwater_pipeline* pipeline) {
  return act_on(pipeline, [&](Pipeline& target) { target.finish(); });
}

headwater_error* headwater_pipeline_poll(headwater_pipeline* pipeline, int64_t* wait) {
  return act_on(pipeline, [&](Pipeline& target) {
    const std::optional<Duration> next = target.poll();
    if (wait != nullptr) *wait = next.value_or(HEADWATER_FOREVER);
  });
}

headwater_error* headwater_pipeline_set_clock(headwater_pipeline* pipeline, int64_t now) {
  return act_on(pipeline, [&](Pipeline& target) { target.set_clock(now); });
}
