#include "forward/replay/replay.hpp"

#include "runtime/base/format.hpp"

namespace hw {

using engine::Call;

template <class Work>
decltype(auto) Replay::reading(std::size_t part, Work work) const {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() != Code::corrupt) throw;
    Recording rest = recording_;
    rest.parts[part].end_position = rest.parts[part].first_position;
    rest.parts[part].times = TimeRange::none();
    rest.parts[part].damage = error.what();
    rest.fail_uncovered("the answer lies in a damaged part");
  }
}

sql::BoundQuery& Replay::query_of(std::size_t part) {
  const RecordingPart& own = recording_.parts[part];
  if (const auto known = queries_.find(own.changes); known != queries_.end()) return known->second;
  const sql::QueryText text = reading(part, [&] { return recording_.query_of(part); });
  try {
    return queries_.try_emplace(own.changes, text, functions_).first->second;
  } catch (const Error& error) {
    if (error.code() != Code::invalid_sql) throw;
    fail(Code::invalid_argument,
         "the recorded query needs the functions that its program gave it: {}", error.what());
  }
}

void Replay::expect(std::size_t part) {
  calls_expected_ += recording_.parts[part].end_position - recording_.parts[part].first_position;
}

bool Replay::continues_into(std::size_t part) const {
  const RecordingPart& next = recording_.parts[part];
  return reader_ && part == part_ + 1 && reader_->position() == next.first_position &&
         recording_.parts[part_].changes == next.changes;
}

void Replay::open(std::size_t part) {
  const bool continues = continues_into(part);
  const sql::BoundQuery& query = query_of(part);
  part_ = part;
  reading(part, [&] {
    reader_.emplace(recording_.parts[part]);
    if (continues) return;
    translator_.reset();
    executor_.reset();
    executor_ = std::make_shared<engine::Executor>(
        query.plan_again(),
        engine::Settings{.keep_results = keeps_results_, .keep_rejections = false});
    reader_->load_state(*executor_);
    translator_.emplace(query.plan, *executor_);
  });
}

const RecordedCall* Replay::next() {
  if (recording_.on_progress) {
    calls_expected_ = std::max(calls_expected_, ++calls_read_);
    recording_.on_progress(static_cast<double>(calls_read_) / static_cast<double>(calls_expected_));
  }
  return reading(part_, [&] { return reader_->next(); });
}

bool Replay::is_at_end_of_run() const {
  return part_ + 1 == recording_.parts.size() && recording_.parts.back().damage.empty() &&
         !recording_.is_broken_off &&
         std::ranges::all_of(executor_->dataflow().tables(), [&](const engine::Table* table) {
           return table->watermark() >= recording_.run_watermark;
         });
}

void Replay::run_part() {
  while (const RecordedCall* call = next()) perform(*call);
}

bool has_lookup_rows(engine::Executor& from, const Stream& table) {
  std::uint64_t rows = 0;
  RecordedCall call;
  for (const std::string& packed : from.history.lookups[table.name]) {
    ArrayReader reader(packed);
    call.unpack(reader);
    rows += call.call.count;
  }
  return rows == from.table_of({.table = table.index}).rows_in();
}

void replay_lookup(engine::Executor& from, const Stream& table,
                   change::CallTranslator& translator) {
  RecordedCall call;
  for (const std::string& packed : from.history.lookups[table.name]) {
    ArrayReader reader(packed);
    call.unpack(reader);
    call.call.table = table.index;
    translator.perform(call.call, call.payload());
  }
  const Call of_table{Call::Kind::close, table.index};
  if (from.table_of(of_table).watermark() == kEndOfTime) translator.table_of(of_table)->close_all();
}

}  // namespace hw
