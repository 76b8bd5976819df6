#include "runtime/pipeline/pipeline.hpp"

// A journal usually goes further than the last checkpoint, and its readers have seen that far. So
// a pipeline logs its calls to the feed, ahead of the events that they cause, and a restored one
// makes the same calls again in silence, on the same rows, before it does anything new.
namespace hw::engine {
namespace {

using Kind = Call::Kind;

constexpr std::size_t kLongestUnsentLog = std::size_t{64} << 10;

}  // namespace

void Pipeline::start_logging() {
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

void Pipeline::log(const Call& call, Source* source) {
  if (!log_) return;
  if (log_->size() >= kLongestUnsentLog) context_.reporter->send_calls();
  log_->add(call);
  if (source != nullptr) source->needs_mark = true;
}

void Pipeline::read_script() {
  if (std::exchange(recovery_->has_begun, true) || !context_.reporter) return;
  is_working_ = true;
  if (std::optional<JournalTail> journal_tail = context_.reporter->outlet().journal_tail()) {
    recovery_->script = CallLog::read(journal_tail->calls);
    context_.reporter->replay(std::move(*journal_tail));
  } else {
    context_.reporter->start_new_run();
  }
  is_working_ = false;
}

bool Pipeline::catch_up() {
  if (!recovery_) return true;
  read_script();
  is_working_ = true;
  std::deque<Call>& script = recovery_->script;
  while (!script.empty() && replay(script.front())) {
    script.pop_front();
    is_working_ = true;
  }
  if (script.empty()) end_recovery();
  is_working_ = false;
  return !recovery_;
}

// False if the call needs rows that have not come.
bool Pipeline::replay(const Call& call) {
  Source* source = source_of(call);
  const bool is_lost = source != nullptr && source->loss != Source::Loss::none;
  if (call.kind == Kind::mark) {
    Table::Partition& partition = *source->partition;
    if (is_lost) {
      partition.last_number = call.count;
      partition.watermark = std::max(partition.watermark, call.time);
    } else if (partition.last_number != call.count ||
               (partition.watermark != call.time && !context_.drops_results)) {
      fail_as_changed(source->table->stream(), source->number);
    }
  } else if (call.kind != Kind::push && call.kind != Kind::malformed) {
    perform(call, source);
  } else if (is_lost) {
    // From here on, results would not be those that were sent.
    context_.drops_results = true;
    Table::wake(*source->partition);
  } else {
    const auto item =
        recovery_->backlog.take(call, source->table->stream(), source->partition->last_number);
    if (!item) return false;
    perform(call, source, item->payload());
  }
  return true;
}

void Pipeline::end_recovery() {
  if (context_.drops_results) dataflow_.advance();
  context_.outbox.drop_pulled();
  if (Reporter* reporter = context_.reporter ? &*context_.reporter : nullptr) {
    if (context_.drops_results) {
      for (const auto& [view, sent] : reporter->replayed()->results) {
        context_.results.at(view) = std::max(context_.results.at(view), sent);
      }
    }
    reporter->rejoin(std::exchange(context_.drops_results, false));
    start_logging();
  }
  const std::vector<Backlog::Item> rest = recovery_->backlog.take_rest();
  recovery_.reset();
  perform({Kind::limit, 0, 0, context_.settings.pull_limit()}, nullptr);
  while (!context_.settings.keep_results && context_.outbox.has_results()) {
    perform({Kind::pull}, nullptr);
    context_.outbox.drop_pulled();
  }
  for (Source& source : sources_) {
    if (source.partition == nullptr) perform(source.call(Kind::open), &source);
  }
  perform({Kind::tick}, nullptr);
  for (const Backlog::Item& item : rest) {
    Source* source = source_of(item.call);
    is_working_ = true;
    if (item.call.kind == Kind::push) require_lookups_loaded(*source->table);
    perform(item.call, source, item.payload());
  }
}

Table& Pipeline::table_of(const Call& call) const {
  for (Table* table : dataflow_.tables()) {
    if (table->stream().index == call.table) return *table;
  }
  fail(Code::corrupt, "the journal names a table that the query does not have");
}

// NULL for a call that concerns no source.
Pipeline::Source* Pipeline::source_of(const Call& call) {
  if (call.kind == Kind::drift || call.kind >= Kind::finish) return nullptr;
  Source& source = source_for(table_of(call), call.partition);
  if ((source.partition == nullptr) != (call.kind == Kind::open)) {
    fail(Code::corrupt, "the journal does not go on from the checkpoint");
  }
  return &source;
}

std::uint64_t Pipeline::skip(std::uint32_t source) {
  Source& skipped = find(source);
  std::uint64_t last_number = skipped.partition == nullptr ? 0 : skipped.partition->last_number;
  if (recovery_) {
    read_script();
    for (const Call& call : recovery_->script) {
      if (call.kind == Kind::mark && call.table == skipped.table->stream().index &&
          call.partition == skipped.number) {
        last_number = call.count;
      }
    }
  }
  if (skipped.is_closed() || skipped.loss != Source::Loss::none) return last_number;
  skipped.loss = Source::Loss::unsaid;
  skipped.lost_from = skipped.partition == nullptr ? kNoTime : skipped.partition->watermark;
  has_unsaid_losses_ = true;
  return last_number;
}

// Says at once from when rows may be missing, and says until when once `resumed` has rows again.
void Pipeline::report_losses(Source* resumed, const Payload& rows) {
  if (recovery_) return;
  const auto report = [&](const Source& source, Time to) {
    if (!context_.reporter || context_.reporter->has_ended()) return;
    context_.reporter->listener().on_missing(source.table->stream(), source.number,
                                             source.lost_from, to);
  };
  for (Source& source : sources_) {
    if (source.loss != Source::Loss::unsaid) continue;
    source.loss = Source::Loss::said;
    report(source, kNoTime);
  }
  has_unsaid_losses_ = false;
  if (resumed == nullptr || resumed->table->is_lookup()) return;
  const Value time = rows.columns[resumed->table->stream().time_column].value(0);
  if (time.type == Type::null || time.integer < kEarliestTime || time.integer > kLatestTime) return;
  resumed->loss = Source::Loss::none;
  report(*resumed, std::max(resumed->lost_from, time.integer + resumed->table->plan().lateness));
}

}  // namespace hw::engine
