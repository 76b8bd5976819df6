#include "runtime/pipeline/pipeline.hpp"

#include "runtime/exchange/stage_planner.hpp"
#include "runtime/pipeline/make_operators.hpp"

namespace hw::engine {
namespace {

using Kind = Call::Kind;
using State = Table::Partition::State;

constexpr std::uint32_t kNoTable = kMaxStreams;
constexpr std::size_t kChunkBytes = std::size_t{1} << 20;

void require_in_range(Time time, std::string_view name) {
  if (time >= kEarliestTime && time <= kLatestTime) return;
  fail(Code::invalid_argument, "{} is {} microseconds, which is not in the years 1 to 9999", name,
       time);
}

}  // namespace

Pipeline::Pipeline(std::string_view sql, plan::Plan plan, const Settings& settings)
    : sql_hash_(checksum(sql)),
      plan_(settings.topology ? plan::cut_into_stages(std::move(plan)) : std::move(plan)),
      context_(settings, plan_.streams),
      dataflow_(make_operators(plan_, context_), context_),
      gauge_(settings.memory_limit) {
  if (settings.memory_limit != 0) context_.check_memory = [this] { require_below_ceiling(); };
  if (settings.topology) worker_.emplace(context_, dataflow_);
}

void Pipeline::report_to(std::shared_ptr<ResumableListener> listener) {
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

Pipeline::Source& Pipeline::source_for(Table& table, std::uint32_t partition) {
  for (Source& source : sources_) {
    if (source.table == &table && source.number == partition) return source;
  }
  return sources_.emplace_back(Source{&table, partition});
}

std::uint32_t Pipeline::open_source(std::string_view name, std::uint32_t partition) {
  Source& source = source_for(table(name), partition);
  if (source.is_handed_out) {
    fail(Code::out_of_order, "partition {} of {} was opened before", partition, name);
  }
  if (!recovery_ && source.partition == nullptr) perform(source.call(Kind::open), &source);
  source.is_handed_out = true;
  // From 1, so that a source that was never set is an error.
  std::uint32_t place = 1;
  while (&sources_[place - 1] != &source) ++place;
  return place;
}

Pipeline::Source& Pipeline::find(std::uint32_t source) {
  if (source == 0 || source > sources_.size() || !sources_[source - 1].is_handed_out) {
    fail(Code::invalid_argument, "{} is not a source of this pipeline", source);
  }
  return sources_[source - 1];
}

Pipeline::Source& Pipeline::find_open(std::uint32_t source) {
  Source& found = find(source);
  if (found.was_closed_by_caller) {
    fail(Code::out_of_order, "partition {} of {} is closed", found.number,
         found.table->stream().name);
  }
  return found;
}

void Pipeline::submit(const Call& call, Source* source, const Payload& payload) {
  if (catch_up()) return perform(call, source, payload);
  is_working_ = true;
  recovery_->backlog.add(call, payload);
  is_working_ = false;
  catch_up();
}

void Pipeline::perform(const Call& call, Source* source, const Payload& payload) {
  if (source != nullptr && source->is_closed()) {
    if (call.count == 0) return;
    // The caller does not know, as a replayed call closed it.
    fail(Code::out_of_order,
         "partition {} of {} had ended before the restart, and takes no more rows", source->number,
         source->table->stream().name);
  }
  // This comes first, as it may be refused.
  if (call.kind == Kind::open) source->partition = &source->table->open(call.partition);
  is_fresh_ = false;
  is_working_ = true;
  log(call, source);
  Table::Partition* partition = source == nullptr ? nullptr : source->partition;
  switch (call.kind) {
    case Kind::push:
      Table::wake(*partition);
      source->table->offer(*partition, payload.columns, call.count, payload.numbers, call.time);
      if (source->loss != Source::Loss::none) report_losses(source, payload);
      break;
    case Kind::malformed:
      Table::wake(*partition);
      source->table->offer_malformed(*partition, payload.numbers, std::string(payload.message));
      break;
    case Kind::wake:
      Table::wake(*partition);
      break;
    case Kind::advance:
      if (call.time > partition->watermark) partition->moved_by.reset();
      partition->watermark = std::max(partition->watermark, call.time);
      break;
    case Kind::time_out:
    case Kind::idle:
      partition->state = State::idle;
      break;
    case Kind::close:
      partition->state = State::closed;
      break;
    case Kind::drift:
      table_of(call).raise(call.time, std::nullopt);
      break;
    case Kind::finish:
      for (Table* table : dataflow_.tables()) table->close_all();
      break;
    case Kind::pull:
      context_.outbox.pull();
      break;
    case Kind::pull_rejections:
      context_.outbox.pull_rejections();
      break;
    case Kind::limit:
      context_.pull_limit = call.count;
      break;
    case Kind::open:
    case Kind::mark:
    case Kind::tick:
      break;
  }
  if (call.kind >= Kind::push && call.kind <= Kind::tick) settle();
  is_working_ = false;
}

// Lets everything follow from a change.
void Pipeline::settle() {
  if (has_unsaid_losses_) report_losses();
  dataflow_.advance();
  if (!context_.reporter && !worker_) return;
  const Time now = clock_.steady();
  const Progress progress = worker_ ? worker_->settle(now) : Progress{dataflow_.watermark()};
  if (!context_.reporter) return;
  context_.reporter->expire_before(progress.horizon);
  context_.reporter->report_progress(progress.watermark, now);
}

void Pipeline::require_lookups_loaded(const Table& table) const {
  // A worker cannot tell when the others have sent theirs. Its joins hold rows until they have.
  if (table.is_lookup() || recovery_ || worker_) return;
  for (const Table* other : dataflow_.tables()) {
    if (!other->is_lookup() || other->watermark() == kEndOfTime) continue;
    fail(Code::out_of_order, "lookup table {} must be pushed and closed before rows of {}",
         other->stream().name, table.stream().name);
  }
}

bool Pipeline::has_room() {
  if (context_.settings.memory_limit == 0 || recovery_) return true;
  if (dataflow_.is_stalled()) return false;
  if (!gauge_.needs_measure() || gauge_.measure(dataflow_.bytes_held())) return true;
  if (!context_.outbox.empty()) return false;
  fail(Code::limit, "memory_limit of {} bytes reached: {}", context_.settings.memory_limit,
       dataflow_.describe_memory());
}

// A call that is under way cannot be taken back, so it is let run well past the limit.
void Pipeline::require_below_ceiling() const {
  constexpr std::size_t kLeeway = std::size_t{4} << 20;
  const std::size_t limit = context_.settings.memory_limit;
  // With results to pull, the work stops by itself once the window in hand has closed.
  if (recovery_ || context_.is_congested()) return;
  const std::size_t held = dataflow_.bytes_held();
  if (held <= 2 * limit + kLeeway) return;
  fail(Code::out_of_memory, "one call went far past the memory_limit of {} bytes: {}", limit,
       context_.outbox.rejection_bytes() > held / 2 ? "rejected rows hold the most"
                                                    : dataflow_.describe_memory());
}

std::size_t Pipeline::chunk_length(Views columns, std::size_t first, std::size_t count) const {
  const std::size_t limit = context_.settings.memory_limit;
  const std::size_t most_bytes = limit == 0 ? kChunkBytes : std::min(kChunkBytes, limit / 32);
  count = std::min(count, recovery_ ? kBatchRows : gauge_.allowance());
  while (count > 1 && variable_bytes(columns, first, count) > most_bytes) count /= 2;
  return count;
}

void Pipeline::push(std::uint32_t source, Views columns, std::size_t count,
                    const std::uint64_t* numbers, std::size_t& taken) {
  const bool is_live = catch_up();
  Source& into = count == 0 ? find(source) : find_open(source);
  if (is_live && !into.is_closed()) {
    if (into.partition->state == State::idle) log(into.call(Kind::wake));
    Table::wake(*into.partition);
  }
  if (count > 0) require_lookups_loaded(*into.table);
  while (taken < count && has_room()) {
    const std::size_t length = chunk_length(columns, taken, count - taken);
    chunk_.clear();
    for (const ColumnView& column : columns) chunk_.push_back(column.from(taken));
    submit(into.call(Kind::push, length, clock_.wall()), &into,
           {chunk_, numbers == nullptr ? nullptr : numbers + taken});
    gauge_.count(length, variable_bytes(chunk_, 0, length));
    taken += length;
  }
}

void Pipeline::push_malformed(std::uint32_t source, const std::uint64_t* number,
                              std::string_view message) {
  Source& into = find_open(source);
  const std::size_t limit = context_.settings.memory_limit;
  if (limit != 0 && !recovery_ && context_.outbox.rejection_bytes() >= limit) {
    fail(Code::limit, "memory_limit of {} bytes reached: pull the rejections first", limit);
  }
  submit(into.call(Kind::malformed, 1), &into, {{}, number, message});
}

void Pipeline::advance(std::uint32_t source, Time watermark) {
  Source& moved = find_open(source);
  require_in_range(watermark, "the watermark");
  if (moved.table->is_lookup()) {
    fail(Code::invalid_argument, "lookup table {} has no watermark", moved.table->stream().name);
  }
  submit(moved.call(Kind::advance, 0, watermark), &moved);
}

void Pipeline::idle(std::uint32_t source) {
  Source& idled = find_open(source);
  submit(idled.call(Kind::idle), &idled);
}

void Pipeline::close(std::uint32_t source) {
  Source& closed = find(source);
  submit(closed.call(Kind::close), &closed);
  closed.was_closed_by_caller = true;
}

void Pipeline::finish() {
  submit({Kind::finish, kNoTable}, nullptr);
  for (Source& source : sources_) source.was_closed_by_caller = true;
}

std::optional<Duration> Pipeline::poll() {
  if (!catch_up()) return std::nullopt;
  is_working_ = true;
  const Time now = clock_.steady();
  Time next = kEndOfTime;
  Table::Pace pace;
  for (const Table* table : dataflow_.tables()) {
    if (!table->has_had_rows()) continue;
    pace.least_open = std::min(pace.least_open, table->watermark());
    pace.furthest = std::max(pace.furthest, table->furthest());
  }
  bool has_changed = dataflow_.is_stalled();
  for (Table* table : dataflow_.tables()) {
    const Time watermark = table->watermark();
    next = std::min(next, table->run_timers(now, pace, [&](std::uint32_t partition) {
      log({Kind::time_out, table->stream().index, partition});
      has_changed = true;
    }));
    if (table->watermark() == watermark) continue;
    log({Kind::drift, table->stream().index, 0, 0, table->watermark()});
    has_changed = true;
  }
  if (has_changed) log({Kind::tick});
  settle();
  is_working_ = false;
  if (context_.reporter) next = std::min(next, context_.reporter->deadline());
  if (next == kEndOfTime) return std::nullopt;
  return std::max(next, now) - now;
}

void Pipeline::set_clock(Time now) {
  require_in_range(now, "the clock");
  clock_.set(now);
}

const Results* Pipeline::pull() {
  const bool is_live = catch_up();
  is_working_ = true;
  context_.outbox.drop_pulled();
  is_working_ = false;
  while (is_live && !context_.outbox.has_results() && dataflow_.is_stalled()) {
    perform({Kind::tick}, nullptr);
  }
  if (is_live && context_.outbox.has_results()) perform({Kind::pull}, nullptr);
  return context_.outbox.pulled();
}

std::vector<Rejection> Pipeline::pull_rejections() {
  if (!context_.outbox.has_rejections() || !catch_up()) return {};
  log({Kind::pull_rejections});
  return context_.outbox.pull_rejections();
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

}  // namespace hw::engine
