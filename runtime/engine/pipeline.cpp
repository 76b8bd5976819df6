#include "runtime/engine/pipeline.hpp"

namespace hw {
namespace {

using State = Table::Partition::State;

constexpr std::size_t kChunkBytes = std::size_t{1} << 20;

void require_in_range(Time time, std::string_view name) {
  if (time >= kEarliestTime && time <= kLatestTime) return;
  fail(Code::invalid_argument, "{} is {} microseconds, which is not in the years 1 to 9999", name,
       time);
}

}  // namespace

Pipeline::Pipeline(plan::Plan plan, const Settings& settings)
    : plan_(std::move(plan)),
      context_(settings, plan_.streams),
      dataflow_(plan_, context_),
      gauge_(settings.memory_limit) {}

void Pipeline::report_to(std::shared_ptr<GraphListener> listener) {
  context_.reporter.emplace(std::move(listener), plan_.streams, context_.ancestry);
}

const Stream& Pipeline::stream(std::string_view name) const {
  for (const Stream& stream : plan_.streams) {
    if (stream.name == name) return stream;
  }
  fail(Code::not_found, "the query has no table or view named '{}'", name);
}

Table& Pipeline::table(std::string_view name) const {
  std::string names;
  for (Table* table : dataflow_.tables()) {
    if (table->stream().name == name) return *table;
    names += (names.empty() ? "" : ", ") + table->stream().name;
  }
  fail(Code::not_found, "the query has no table named '{}': it has {}", name, names);
}

std::uint32_t Pipeline::open_source(std::string_view name, std::uint32_t partition) {
  Table& opened = table(name);
  sources_.reserve(sources_.size() + 1);
  sources_.push_back({&opened, &opened.open(partition)});
  // From 1, so that a source that was never set is an error.
  return static_cast<std::uint32_t>(sources_.size());
}

const Pipeline::Source& Pipeline::find(std::uint32_t source) const {
  if (source == 0 || source > sources_.size()) {
    fail(Code::invalid_argument, "{} is not a source of this pipeline", source);
  }
  const Source& found = sources_[source - 1];
  if (found.partition->state == State::closed) {
    fail(Code::out_of_order, "partition {} of {} is closed", found.partition->number(),
         found.table->stream().name);
  }
  return found;
}

// Makes a change, and lets everything follow from it.
template <class Change>
void Pipeline::work(Change change) {
  is_working_ = true;
  change();
  dataflow_.advance();
  if (context_.reporter && !has_ended_) {
    const Time watermark = dataflow_.watermark();
    context_.reporter->report_progress(watermark, clock_.steady());
    has_ended_ = watermark == kEndOfTime;
    if (has_ended_) context_.reporter->report_end();
    context_.reporter->flush();
  }
  is_working_ = false;
}

void Pipeline::require_lookups_loaded(const Table& table) const {
  if (table.is_lookup()) return;
  for (const Table* other : dataflow_.tables()) {
    if (!other->is_lookup() || other->watermark() == kEndOfTime) continue;
    fail(Code::out_of_order, "lookup table {} must be pushed and closed before rows of {}",
         other->stream().name, table.stream().name);
  }
}

bool Pipeline::has_room() {
  if (context_.settings.memory_limit == 0) return true;
  if (dataflow_.is_stalled()) return false;
  if (!gauge_.needs_measure() || gauge_.measure(dataflow_.bytes_held())) return true;
  if (!context_.outbox.empty()) return false;
  fail(Code::limit, "memory_limit of {} bytes reached: {}", context_.settings.memory_limit,
       dataflow_.describe_memory());
}

std::size_t Pipeline::chunk_length(Views columns, std::size_t first, std::size_t count) const {
  const std::size_t limit = context_.settings.memory_limit;
  const std::size_t most_bytes = limit == 0 ? kChunkBytes : std::min(kChunkBytes, limit / 32);
  count = std::min(count, gauge_.allowance());
  while (count > 1 && variable_bytes(columns, first, count) > most_bytes) count /= 2;
  return count;
}

void Pipeline::push(std::uint32_t source, Views columns, std::size_t count,
                    const std::uint64_t* numbers, std::size_t& taken) {
  const Source& into = find(source);
  if (count > 0) require_lookups_loaded(*into.table);
  Table::wake(*into.partition);
  while (taken < count && has_room()) {
    const std::size_t length = chunk_length(columns, taken, count - taken);
    chunk_.clear();
    for (const ColumnView& column : columns) chunk_.push_back(column.from(taken));
    work([&] {
      into.table->offer(*into.partition, chunk_, length,
                        numbers == nullptr ? nullptr : numbers + taken, clock_.wall());
    });
    gauge_.count(length, variable_bytes(chunk_, 0, length));
    taken += length;
  }
}

void Pipeline::push_malformed(std::uint32_t source, const std::uint64_t* number,
                              std::string message) {
  const Source& into = find(source);
  Table::wake(*into.partition);
  work([&] { into.table->offer_malformed(*into.partition, number, std::move(message)); });
}

void Pipeline::advance(std::uint32_t source, Time watermark) {
  const Source& moved = find(source);
  require_in_range(watermark, "the watermark");
  if (moved.table->is_lookup()) {
    fail(Code::invalid_argument, "lookup table {} has no watermark", moved.table->stream().name);
  }
  if (watermark <= moved.partition->watermark) return;
  work([&] {
    moved.partition->watermark = watermark;
    moved.partition->moved_by.reset();
  });
}

void Pipeline::idle(std::uint32_t source) {
  Table::Partition& partition = *find(source).partition;
  work([&] { partition.state = State::idle; });
}

void Pipeline::close(std::uint32_t source) {
  Table::Partition& partition = *find(source).partition;
  work([&] { partition.state = State::closed; });
}

void Pipeline::finish() {
  work([&] {
    for (Table* table : dataflow_.tables()) table->close_all();
  });
}

std::optional<Duration> Pipeline::poll() {
  const Time now = clock_.steady();
  Time next = kEndOfTime;
  work([&] {
    Time elsewhere = kEndOfTime;
    for (const Table* table : dataflow_.tables()) {
      if (table->rows_out() > 0) elsewhere = std::min(elsewhere, table->watermark());
    }
    for (Table* table : dataflow_.tables())
      next = std::min(next, table->run_timers(now, elsewhere));
  });
  if (context_.reporter) next = std::min(next, context_.reporter->deadline());
  if (next == kEndOfTime) return std::nullopt;
  return std::max(next, now) - now;
}

void Pipeline::set_clock(Time now) {
  require_in_range(now, "the clock");
  clock_.set(now);
}

const Results* Pipeline::pull() {
  is_working_ = true;
  context_.outbox.drop_pulled();
  while (!context_.outbox.has_results() && dataflow_.is_stalled()) work([] {});
  is_working_ = false;
  return context_.outbox.pull();
}

void Pipeline::explain(std::size_t row, Trace& trace) {
  if (!context_.ancestry.is_kept()) fail(Code::out_of_order, "provenance is off");
  const Results* results = context_.outbox.pulled();
  if (results == nullptr) fail(Code::out_of_order, "the last pull gave no results to explain");
  if (row >= results->times.size()) {
    fail(Code::invalid_argument, "there is no row {}: the last pull gave {}", row,
         results->times.size());
  }
  context_.tracer.trace_result(
      results->pinned[row], *results->view,
      {results->columns.views(), results->times.data(), results->numbers.data()}, row, trace);
  context_.tracer.add_input_rows(trace);
}

}  // namespace hw
