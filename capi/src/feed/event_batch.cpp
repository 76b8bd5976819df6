#include "capi/src/feed/event_batch.hpp"

#include "capi/src/guard.hpp"

namespace hw::capi {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{1} << 20;

std::size_t size_of_copy(const Trace& trace) {
  std::size_t bytes = (trace.inputs.size() + trace.steps.size()) * sizeof(headwater_row) +
                      (trace.parent_inputs.size() + trace.parent_steps.size()) * sizeof(void*);
  for (const Value& value : trace.values) bytes += sizeof(headwater_value) + value.bytes.size();
  return bytes;
}

}  // namespace

void EventBatch::clear() {
  events_.clear();
  rows_.clear();
  explanations_.clear();
  messages_.clear();
  blocks_.clear();
  bytes_ = 0;
}

bool EventBatch::is_full() const { return bytes_ >= kBatchBytes; }

void EventBatch::add(const Event& event, const Follower& follower) {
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
      add_rows(event, follower.graph(), to);
      break;
    case Event::Kind::result:
      to.explanation = &explanations_.emplace_back(follower.trace(), catalog_);
      bytes_ += size_of_copy(follower.trace());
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
    case Event::Kind::end:
    case Event::Kind::calls:
      break;
  }
  events_.push_back(to);
}

void EventBatch::add_rows(const Event& event, const LiveGraph& graph, headwater_event& to) {
  const LiveInputs& live = graph.inputs();
  Rows& made = rows_.emplace_back();
  if (event.kind == Event::Kind::snapshot) {
    made.rows.reserve(live.size());
    live.for_each([&](const InputId& id, LiveInputs::Row row) {
      add_row(made, *row.block, row.place, id.number);
    });
  } else {
    const bool is_new = event.kind == Event::Kind::inputs;
    const Ids& ids = is_new ? event.inputs->ids : event.expired;
    made.rows.reserve(ids.count);
    made.values.reserve(ids.count * graph.streams()[ids.stream]->columns.size());
    std::uint32_t place = 0;
    ids.for_each([&](std::uint64_t number) {
      const LiveInputs::Row row = is_new ? LiveInputs::Row{&event.inputs, place++}
                                         : live.find({ids.stream, ids.partition, number});
      add_row(made, *row.block, row.place, number);
    });
  }
  const headwater_value* values = made.values.data();
  for (headwater_row& row : made.rows) {
    row.values = values;
    values += row.id.stream->column_count;
  }
  to.rows = made.rows.data();
  to.row_count = made.rows.size();
  bytes_ += made.rows.size() * sizeof(headwater_row) + made.values.size() * sizeof(headwater_value);
}

void EventBatch::add_row(Rows& to, const InputBlockPtr& block, std::uint32_t place,
                         std::uint64_t number) {
  if (blocks_.empty() || blocks_.back() != block) blocks_.push_back(block);
  to.rows.push_back(
      {{catalog_.share(*block->table).get(), number, block->ids.partition, 0}, block->time(place)});
  for (const PackedCells& column : block->columns) to.values.push_back(to_c(column.value(place)));
}

}  // namespace hw::capi
