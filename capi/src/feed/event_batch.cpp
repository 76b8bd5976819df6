#include "capi/src/feed/event_batch.hpp"

#include "capi/src/guard.hpp"

namespace hw::capi {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{1} << 20;

}  // namespace

void EventBatch::clear() {
  events_.clear();
  rows_.clear();
  explanations_.clear();
  messages_.clear();
  bytes_ = 0;
}

bool EventBatch::is_full() const { return bytes_ >= kBatchBytes; }

void EventBatch::add(const Event& event, Follower& follower) {
  if (run_ != follower.order().run()) {
    run_text_ = follower.order().run()->hex();
    run_ = follower.order().run();
    catalog_ = {};
  }
  headwater_event to{.kind = static_cast<headwater_event_kind>(event.kind), .run = to_c(run_text_)};
  switch (event.kind) {
    case Event::Kind::rejected:
      to.reason = static_cast<headwater_reason>(event.reason);
      to.count = event.count;
      [[fallthrough]];
    case Event::Kind::stream:
      to.stream = catalog_.share(*event.stream).get();
      break;
    case Event::Kind::inputs:
    case Event::Kind::expired:
    case Event::Kind::snapshot:
      add_rows(event, follower, to);
      break;
    case Event::Kind::result:
      to.explanation = &explanations_.emplace_back(follower.explanation(), catalog_);
      bytes_ += explanations_.back().bytes_held();
      break;
    case Event::Kind::watermark:
      to.time = event.time;
      break;
    case Event::Kind::gap:
      to.message = to_c(messages_.emplace_back(event.message));
      to.count = event.count;
      break;
    case Event::Kind::missing:
      to.stream = catalog_.share(*event.stream).get();
      to.partition = event.partition;
      to.time = event.time;
      to.end_time = event.end_time;
      break;
    case Event::Kind::predecessor:
      to.predecessor = to_c(messages_.emplace_back(event.run.hex()));
      break;
    case Event::Kind::changed:
      to.message = to_c(messages_.emplace_back(event.message));
      to.time = event.time;
      bytes_ += event.message.size();
      break;
    case Event::Kind::end:
    case Event::Kind::calls:
      break;
  }
  events_.push_back(to);
}

void EventBatch::add_rows(const Event& event, Follower& follower, headwater_event& to) {
  Rows& made = rows_.emplace_back();
  for (const Ids& ids : follower.inputs_of(event)) {
    const headwater_stream* table = catalog_.share(follower.table(ids.partition.stream)).get();
    ids.for_each([&](const InputId& id) {
      const RowView input = follower.find(id);
      made.rows.push_back({{table, id.number, id.partition, 0}, input.time});
      for (const ColumnView& column : Views(input.columns, table->column_count)) {
        const Value cell = column.value(input.row);
        made.values.push_back(to_c(cell));
        made.text += cell.bytes;
      }
    });
  }
  // Only now do the values and the text stay where they are.
  const char* text = made.text.data();
  for (headwater_value& value : made.values) {
    value.text.data = std::exchange(text, text + value.text.size);
  }
  const headwater_value* values = made.values.data();
  for (headwater_row& row : made.rows) {
    row.values = std::exchange(values, values + row.id.stream->column_count);
  }
  to.rows = made.rows.data();
  to.row_count = made.rows.size();
  bytes_ += made.rows.size() * sizeof(headwater_row) +
            made.values.size() * sizeof(headwater_value) + made.text.size();
}

}  // namespace hw::capi
