#include "runtime/recovery/recovery.hpp"

namespace hw::engine {

using Kind = Call::Kind;

void Recovery::defer(const Call& call, const Payload& payload) {
  executor_.change([&] { backlog_.add(call, payload); });
}

void Recovery::read_journal() {
  std::optional<Reporter>& reporter = executor_.context().reporter;
  if (std::exchange(has_read_journal_, true) || !reporter) return;
  executor_.change([&] {
    if (std::optional<JournalTail> journal_tail = reporter->outlet().journal_tail()) {
      logged_ = CallLog::read(journal_tail->calls);
      // A change is announced before any call that follows it.
      executor_.history.is_change_unannounced &= logged_.empty();
      reporter->begin_replay(std::move(*journal_tail));
    } else {
      reporter->start_new_run();
    }
  });
}

bool Recovery::catch_up() {
  read_journal();
  executor_.change([&] {
    while (!logged_.empty() && replay(logged_.front())) logged_.pop_front();
    if (logged_.empty()) end_replay();
  });
  return logged_.empty();
}

// False if the call needs rows that have not come.
bool Recovery::replay(const Call& call) {
  Context& context = executor_.context();
  Source* source = source_of(call);
  const bool is_lost = source != nullptr && lost_.contains(*source);
  if (call.kind == Kind::mark) {
    Table::Partition& partition = *source->partition;
    if (is_lost) {
      partition.last_number = call.count;
      partition.watermark = std::max(partition.watermark, call.time);
    } else if (partition.last_number != call.count ||
               (partition.watermark != call.time && !context.drops_results)) {
      fail_as_changed(source->table->stream(), source->number);
    }
  } else if (call.kind != Kind::push && call.kind != Kind::malformed) {
    executor_.perform(call, source);
  } else if (is_lost) {
    // From here on, results would not be those that were sent.
    context.drops_results = true;
    ++executor_.history.position;  // which leaves a gap in any recording
    Table::wake(*source->partition);
  } else {
    const auto item = backlog_.take(call, source->table->stream(), source->partition->last_number);
    if (!item) return false;
    executor_.perform(call, source, item->payload());
  }
  return true;
}

void Recovery::end_replay() {
  Context& context = executor_.context();
  if (context.drops_results) executor_.dataflow().advance();
  context.outbox.drop_pulled();
  if (context.reporter) {
    if (context.drops_results) {
      const auto& sent = context.reporter->replayed()->results;
      for (std::uint32_t view = 0; view < context.results.size(); ++view) {
        const auto last = sent.find(context.reporter->streams().of(view).index);
        if (last != sent.end())
          context.results[view] = std::max(context.results[view], last->second);
      }
    }
    context.reporter->end_replay(std::exchange(context.drops_results, false));
    if (std::exchange(executor_.history.is_change_unannounced, false)) {
      context.reporter->listener().on_changed(executor_.history.query.sql,
                                              executor_.dataflow().watermark());
    }
    executor_.start_logging();
  }
  context.is_replaying = false;
  if (context.replays_version_1) executor_.perform({Kind::upgrade});
  executor_.perform({Kind::limit, 0, 0, context.settings.pull_limit()});
  while (!context.settings.keep_results && context.outbox.has_results()) {
    executor_.perform({Kind::pull});
    context.outbox.drop_pulled();
  }
  for (Source& source : executor_.sources()) {
    if (source.partition == nullptr) executor_.perform(source.call(Kind::open), &source);
  }
  executor_.perform({Kind::tick});
  for (const Backlog::Item& item : backlog_.take_rest()) {
    Source* source = source_of(item.call);
    if (item.call.kind == Kind::push) executor_.require_lookups_loaded(*source->table);
    executor_.perform(item.call, source, item.payload());
  }
}

// NULL for a call that concerns no source.
Source* Recovery::source_of(const Call& call) {
  if (call.kind == Kind::drift || call.kind >= Kind::finish) return nullptr;
  Source& source = executor_.source_for(executor_.table_of(call), call.partition);
  if ((source.partition == nullptr) != (call.kind == Kind::open)) {
    fail(Code::corrupt, "the journal does not go on from the checkpoint");
  }
  return &source;
}

std::optional<std::uint64_t> Recovery::last_number(const Source& source) {
  read_journal();
  std::optional<std::uint64_t> last;
  for (const Call& call : logged_) {
    if (call.kind == Kind::mark && call.table == source.table->stream().index &&
        call.partition == source.number) {
      last = call.count;
    }
  }
  return last;
}

}  // namespace hw::engine
