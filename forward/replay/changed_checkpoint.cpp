// Making the state of a changed query, from where query_change.cpp has decided.

#include "forward/journal/directory.hpp"
#include "forward/replay/query_change.hpp"
#include "runtime/recovery/checkpoint_file.hpp"

namespace hw {
namespace {

using namespace engine;
using change::CallTranslator;
using change::Succession;
using Kind = Call::Kind;

// Stands in for the run's feed, so that a checkpoint can be loaded and saved at the same position.
class SilentFeed final : public ResumableListener {
 public:
  explicit SilentFeed(FeedPosition& position) : position_(position) {}

  void resume(const FeedPosition& position) override { position_ = position; }
  FeedPosition checkpoint() override { return position_; }
  std::optional<JournalTail> journal_tail() override { return std::nullopt; }

  void on_stream(const Stream&) override {}
  void on_inputs(const Stream&, std::uint32_t, NumberRanges, Views) override {}
  void on_results(const Explanations&) override {}
  void on_expired(const Stream&, std::uint32_t, NumberRanges) override {}
  void on_watermark(Time) override {}
  void on_rejected(const Stream&, Reason, std::uint64_t) override {}
  void on_end() override {}
  void flush() override {}
  void on_calls(std::string_view) override {}
  void on_missing(const Stream&, std::uint32_t, Time, Time) override {}
  void on_changed(std::string_view, Time) override {}

 private:
  FeedPosition& position_;
};

// How many of a call's rows are numbered up to `last`. `before` is the number before them.
std::uint64_t rows_up_to(std::uint64_t last, const RecordedCall& call, std::uint64_t before) {
  const RowNumbers numbers{call.payload().numbers, before + 1};
  std::uint64_t count = 0;
  while (count < call.call.count && numbers[count] <= last) ++count;
  return count;
}

}  // namespace

void QueryChange::load_old(std::string_view checkpoint) {
  const auto [mode, text] = query_of_checkpoint(checkpoint);
  if (!text) {
    fail(Code::unsupported,
         "this checkpoint is of an earlier release, and does not have its query. Resume it once "
         "with the old query, and then change that run");
  }
  old_query_.emplace(*text, query_.functions);
  old_.emplace(old_query_->plan_again(), engine::Settings{.mode = mode});
  old_->history.query = *text;
  if (mode == Mode::forward) old_->report_to(feed_ = std::make_shared<SilentFeed>(feed_position_));
  positions_ = load_checkpoint(*old_, checkpoint);
}

Buffer<char> QueryChange::apply(std::string_view positions) {
  if (!refusal_.empty()) fail(Code::invalid_argument, "{}", refusal_);
  if (!settings_.journal.empty() && has_writer(settings_.journal))
    fail(Code::out_of_order, "the run in {} is still going; stop it first", settings_.journal);
  if (is_behind_)
    fail(Code::out_of_order,
         "the run went on after this checkpoint. Restore it with the old query, pull its results "
         "and save it");

  Executor executor(
      query_.plan_again(),
      {.mode = old_->context().settings.mode, .keep_results = false, .keep_rejections = false});
  // The old run has given the results up to here, and only those.
  executor.context().drops_results = true;
  const auto tables = executor.dataflow().tables();
  const auto old_of = [&](const Table* table) {
    const Stream* old = table->is_lookup() ? nullptr : old_table(table->stream().name);
    return old == nullptr ? nullptr : &old_->table_of({.table = old->index});
  };
  for (Table* table : tables) {
    if (const Table* old = old_of(table)) table->hold_back(old->watermark());
  }

  const Succession succession(*old_query_, query_, reloaded_);
  if (origin_ == Origin::checkpoint) {
    succession.transfer(*old_, executor);
    load_lookups(executor, &succession);
  } else {
    origin_ == Origin::recording ? rebuild_from_recording(executor) : rebuild_from_inputs(executor);
  }
  for (Table* table : tables) {
    if (const Table* old = old_of(table)) {
      table->go_on_from(*old);
    } else if (!table->is_lookup() && watermark_ != kEndOfTime) {
      table->raise(watermark_, std::nullopt);
    }
  }
  executor.perform({Kind::tick});
  carry_history(executor, succession);
  return save_checkpoint(executor, positions);
}

// Without a succession, nothing has been kept.
void QueryChange::load_lookups(Executor& executor, const Succession* succession) {
  const auto keep_rows = [&](const Table& table, const Call& call, const Payload& payload) {
    if (call.count > 0)
      executor.history.lookups[table.stream().name].push_back(pack_call(call, payload));
  };
  CallTranslator of_old(old_query_->plan, executor);
  of_old.on_call = keep_rows;
  for (const Table* table : executor.dataflow().tables()) {
    const std::string& name = table->stream().name;
    if (!table->is_lookup() || reloaded_.contains(name)) continue;
    if (succession != nullptr && succession->keeps_state(table->index())) {
      executor.history.lookups[name] = old_->history.lookups[old_table(name)->name];
    } else if (of_old.obstacle(*table).empty() && has_lookup_rows(*old_, *old_table(name))) {
      replay_lookup(*old_, *old_table(name), of_old);
    } else {
      fail(Code::invalid_argument,
           "the lookup table {} must be loaded again, and its rows were not recorded", name);
    }
  }
  if (reloaded_.empty()) return;
  CallTranslator of_reread(query_.plan, executor);
  of_reread.on_call = keep_rows;
  PartReader reader(reread_->parts[0]);
  for (const RecordedCall* call; (call = reader.next()) != nullptr;) {
    const Table* table = of_reread.table_of(call->call);
    if (table != nullptr && reloaded_.contains(table->stream().name))
      of_reread.perform(call->call, call->payload());
  }
}

void QueryChange::rebuild_from_recording(Executor& executor) {
  replay_->open(first_part_);
  const Succession succession(replay_->query_of(first_part_), query_, reloaded_at(first_part_));
  succession.transfer(*replay_->executor(), executor);
  load_lookups(executor, &succession);
  const std::uint64_t end = old_->history.position;
  for (std::size_t part = first_part_;
       part < recording_->parts.size() && recording_->parts[part].first_position < end; ++part) {
    CallTranslator translator(replay_->query_of(part).plan, executor);
    PartReader reader(recording_->parts[part]);
    for (const RecordedCall* call; reader.position() < end && (call = reader.next()) != nullptr;)
      translator.perform(call->call, call->payload());
  }
}

// The inputs may have been read beyond the checkpoint, and to their ends.
void QueryChange::rebuild_from_inputs(Executor& executor) {
  load_lookups(executor, nullptr);
  std::map<const Source*, std::uint64_t> last_numbers;
  for (Table* table : executor.dataflow().tables()) {
    const Stream* old = table->is_lookup() ? nullptr : old_table(table->stream().name);
    if (old == nullptr) continue;
    for (const Table::Partition& partition : old_->table_of({.table = old->index}).partitions()) {
      Source& source = executor.source_for(*table, partition.number());
      executor.perform(source.call(Kind::open), &source);
      last_numbers[&source] = partition.last_number;
    }
  }
  CallTranslator translator(query_.plan, executor);
  for (const RecordingPart& part : reread_->parts) {
    PartReader reader(part);
    for (const RecordedCall* recorded; (recorded = reader.next()) != nullptr;) {
      Call call = recorded->call;
      if (call.count == 0) continue;
      const Source& source = executor.source_for(executor.table_of(call), call.partition);
      if (!last_numbers.contains(&source)) continue;
      call.count = rows_up_to(last_numbers[&source], *recorded, source.partition->last_number);
      if (call.count > 0) translator.perform(call, recorded->payload());
    }
  }
  for (const auto& [source, last] : last_numbers) {
    if (source->partition->last_number == last) continue;
    fail(Code::invalid_argument,
         "partition {} of {} had come to row {}, but could be read again only up to row {}",
         source->number, source->table->stream().name, last, source->partition->last_number);
  }
}

void QueryChange::carry_history(Executor& executor, const Succession& succession) {
  RunHistory& history = executor.history;
  const Context& old = old_->context();
  history.query = query_.text;
  history.position = old_->history.position;
  history.changes = old_->history.changes + 1;
  history.is_change_unannounced = true;
  history.last_results = old_->history.last_results;
  for (const Stream& stream : old.streams) {
    if (stream.kind == StreamKind::output)
      history.last_results[stream.name] = old.results[stream.index];
  }

  Context& context = executor.context();
  for (const Stream& stream : context.streams) {
    const auto before = std::ranges::find(old.streams, stream.name, &Stream::name);
    context.rejected[stream.index] = before == old.streams.end() ? 0 : old.rejected[before->index];
    if (stream.kind != StreamKind::output) continue;
    const Stream* output = succession.old_output(stream);
    context.results[stream.index] = std::max(history.last_results[stream.name],
                                             output == nullptr ? 0 : old.results[output->index]);
  }
  context.pull_limit = old.pull_limit;
  if (!feed_) return;
  executor.report_to(feed_);
  context.reporter->go_on_from(*old.reporter);
}

}  // namespace hw
