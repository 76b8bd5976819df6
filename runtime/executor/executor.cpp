#include "runtime/executor/executor.hpp"

#include "runtime/executor/make_operators.hpp"

namespace hw::engine {
namespace {

using Kind = Call::Kind;
using State = Table::Partition::State;

constexpr std::size_t kLongestUnsentLog = std::size_t{64} << 10;

}  // namespace

Executor::Executor(plan::Plan plan, const Settings& settings)
    : plan_(std::move(plan)),
      context_(settings, plan_.streams),
      dataflow_(make_operators(plan_, context_), context_),
      memory_(context_, dataflow_) {}

void Executor::report_to(std::shared_ptr<ResumableListener> listener) {
  context_.reporter.emplace(std::move(listener), plan_.streams, context_.ancestry,
                            context_.settings.spare_bytes() / 2);
  context_.reporter->explainer().on_growth = context_.check_memory;
}

void Executor::show_outranked_rows() {
  for (plan::PlanNode& node : plan_.nodes) {
    if (auto* rank = std::get_if<plan::Rank>(&node.operation)) rank->limit.reset();
  }
}

Source& Executor::source_for(Table& table, std::uint32_t partition) {
  for (Source& source : sources_) {
    if (source.table == &table && source.number == partition) return source;
  }
  return sources_.emplace_back(Source{&table, partition});
}

void Executor::adopt_partitions() {
  for (Table* table : dataflow_.tables()) {
    for (Table::Partition& partition : table->partitions()) {
      Source& source = source_for(*table, partition.number());
      source.partition = &partition;
      source.was_closed_by_caller = source.is_closed();
    }
  }
}

Table& Executor::table_of(const Call& call) const {
  for (Table* table : dataflow_.tables()) {
    if (table->stream().index == call.table) return *table;
  }
  fail(Code::corrupt, "the journal names a table that the query does not have");
}

void Executor::require_lookups_loaded(const Table& table) const {
  // A worker cannot tell when the others have sent theirs. Its joins hold rows until they have.
  if (table.is_lookup() || context_.is_replaying || context_.settings.topology) return;
  for (const Table* other : dataflow_.tables()) {
    if (!other->is_lookup() || other->watermark() == kEndOfTime) continue;
    fail(Code::out_of_order, "lookup table {} must be pushed and closed before rows of {}",
         other->stream().name, table.stream().name);
  }
}

void Executor::perform(const Call& call, Source* source, const Payload& payload) {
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
  change([&] {
    log(call, source, payload);
    context_.weight_before_call = context_.outbox.waiting_weight();
    // A tick goes on with the work of the last call, where that had to wait.
    if (call.kind > Kind::push && call.kind < Kind::tick) context_.ticks.begin_other_call();
    apply(call, source, payload);
    if (call.kind >= Kind::push && call.kind <= Kind::tick) {
      advance(call.kind == Kind::push ? source : nullptr, payload);
    }
  });
}

void Executor::apply(const Call& call, Source* source, const Payload& payload) {
  Table::Partition* partition = source == nullptr ? nullptr : source->partition;
  switch (call.kind) {
    case Kind::push:
      Table::wake(*partition);
      dataflow_.begin_push(*source->table);
      source->table->offer(*partition, payload.columns, call.count, payload.numbers, payload.owner,
                           call.time);
      if (recorder) recorder->note_times(*source->table);
      return;
    case Kind::malformed:
      Table::wake(*partition);
      return source->table->offer_malformed(*partition, payload.numbers,
                                            std::string(payload.message));
    case Kind::wake:
      return Table::wake(*partition);
    case Kind::advance:
      dataflow_.begin_push(*source->table);
      source->table->confirm_jump(*partition, call.time);
      if (call.time > partition->watermark) partition->moved_by.reset();
      partition->watermark = std::max(partition->watermark, call.time);
      return;
    case Kind::time_out:
    case Kind::idle:
      partition->state = State::idle;
      context_.ticks.begin_other_call();
      return;
    case Kind::close:
      dataflow_.begin_push(*source->table);
      source->table->confirm_jump(*partition, kEndOfTime);
      partition->state = State::closed;
      return;
    case Kind::drift:
      context_.ticks.begin_other_call();
      return table_of(call).raise(call.time, std::nullopt);
    case Kind::finish:
      for (Table* table : dataflow_.tables()) table->close_all();
      return;
    case Kind::pull:
      context_.outbox.pull();
      return;
    case Kind::pull_rejections:
      context_.outbox.pull_rejections();
      return;
    case Kind::limit:
      context_.pull_limit = call.count;
      return;
    case Kind::upgrade:
      context_.replays_version_1 = false;
      return;
    case Kind::open:
    case Kind::mark:
    case Kind::tick:
      return;
  }
}

// Advances every operator to its new watermark, then reports expiries and progress.
void Executor::advance(Source* pushed, const Payload& rows) {
  if (before_advance) before_advance(pushed, rows);
  dataflow_.advance();
  if (!context_.reporter && !cluster_progress) return;
  const Time now = clock_.steady();
  const Progress progress =
      cluster_progress ? cluster_progress(now) : Progress{dataflow_.watermark()};
  if (!context_.reporter) return;
  // Before the feed's end, so that the figures are final by then.
  if (!context_.is_replaying &&
      shared_stats_.update(dataflow_, now, progress.watermark == kEndOfTime)) {
    context_.reporter->outlet().show_figures(shared_stats_);
  }
  context_.reporter->expire_before(progress.horizon);
  context_.reporter->report_progress(progress.watermark, now);
}

std::optional<Duration> Executor::poll() {
  const Time now = clock_.steady();
  Time next = kEndOfTime;
  Table::OtherTables others;
  for (const Table* table : dataflow_.tables()) {
    if (!table->has_had_rows()) continue;
    others.least_open = std::min(others.least_open, table->watermark());
    others.furthest = std::max(others.furthest, table->furthest());
  }
  change([&] {
    bool has_changed = dataflow_.is_stalled();
    for (Table* table : dataflow_.tables()) {
      const Time watermark = table->watermark();
      next = std::min(next, table->run_timers(now, others, [&](std::uint32_t partition) {
        log({Kind::time_out, table->stream().index, partition});
        context_.ticks.begin_other_call();
        has_changed = true;
      }));
      if (table->watermark() == watermark) continue;
      log({Kind::drift, table->stream().index, 0, 0, table->watermark()});
      context_.ticks.begin_other_call();
      has_changed = true;
    }
    if (has_changed) log({Kind::tick});
    context_.weight_before_call = context_.outbox.waiting_weight();
    advance();
    if (recorder) recorder->poll(now);
  });
  if (context_.reporter)
    next = std::min({next, context_.reporter->deadline(), shared_stats_.deadline()});
  if (next == kEndOfTime) return std::nullopt;
  return std::max(next, now) - now;
}

void Executor::start_logging() {
  if (log_) return;
  log_.emplace();
  context_.reporter->take_calls = [this] {
    if (log_->size() == 0) return std::string();
    for (Source& source : sources_) {
      if (!std::exchange(source.needs_mark, false)) continue;
      log_->add(
          source.call(Kind::mark, source.partition->last_number, source.partition->watermark));
    }
    return log_->take();
  };
}

void Executor::log(const Call& call, Source* source, const Payload& payload) {
  // Resuming a run that has ended leaves its checkpoint and its recording as they are.
  if (call.kind < Kind::finish || dataflow_.watermark() != kEndOfTime) {
    if (recorder) recorder->record(call, payload);
    if (call.is_input()) ++history.position;
  }
  if (!log_) return;
  if (log_->size() >= kLongestUnsentLog) context_.reporter->send_calls();
  log_->add(call);
  if (source != nullptr) source->needs_mark = true;
}

}  // namespace hw::engine
