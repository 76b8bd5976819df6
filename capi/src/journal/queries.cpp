// The SQL of a journal's runs, and conditions on their inputs.

#include "capi/src/callback.hpp"
#include "capi/src/guard.hpp"
#include "capi/src/journal/recorded.hpp"
#include "capi/src/options.hpp"
#include "forward/journal/directory.hpp"
#include "runtime/base/text.hpp"
#include "runtime/questions/input_condition.hpp"
#include "runtime/sql/bound_query.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

// A changed query may have declared the table again, with other columns.
struct ImpactFilter {
  void add(const RunIndex& run, std::string_view table, std::string_view condition,
           sql::Catalog& catalog) {
    std::exception_ptr refusal;
    std::string names;
    for (const auto& stream : run.streams) {
      if (!stream || stream->kind != StreamKind::table) continue;
      names += (names.empty() ? "" : ", ") + stream->name;
      try {
        if (ascii_lower(stream->name) == ascii_lower(table))
          conditions.emplace_back(*stream, condition, catalog);
      } catch (const Error& error) {
        if (error.code() != Code::invalid_sql) throw;
        refusal = std::current_exception();
      }
    }
    if (!conditions.empty()) return;
    if (refusal) std::rethrow_exception(refusal);
    fail(Code::not_found, "the run has no table named '{}': it has {}", table, names);
  }

  std::deque<questions::InputCondition> conditions;
};

}  // namespace

Recording capi::recording_of(const headwater_journal& journal, const RunIndex& run) {
  const std::string& directory = journal.lookup.directory();
  Recording recording(directory, run.id);
  recording.on_progress = journal.on_progress;
  if (recording.parts.empty() && read_queries(directory, run.id).empty()) {
    fail(Code::not_found,
         "this needs a run's SQL and its recording, and run {} has neither: it is a tracker's or a "
         "Flink job's, whose operators only that program can run, or one of release 0.1",
         run.id.hex());
  }
  // A part that is still being written lags a little behind the journal.
  if (!recording.parts.empty() &&
      (run.has_ended() || recording.parts.back().is_closed || !has_writer(directory)))
    recording.run_watermark = run.watermark();
  return recording;
}

std::optional<QueryInForce> capi::query_of(const headwater_journal& journal, ResultCursor& found) {
  const std::vector<QueryInForce> queries =
      read_queries(journal.lookup.directory(), found.run().id);
  const RowView& result = found.current();
  const QueryInForce* query = hw::query_of(queries, result.stream->name, result.number);
  return query == nullptr ? std::nullopt : std::optional(*query);
}

headwater_error* headwater_journal_queries(headwater_journal* journal, headwater_text result,
                                           const headwater_query** queries, size_t* count) {
  return guard([&] {
    auto& first = out(queries, "queries");
    auto& size = out(count, "count");
    auto& self = required(journal, "journal");
    std::vector<QueryInForce> found;
    if (result.size == 0) {
      found = read_queries(self.lookup.directory(), self.lookup.latest_run()->id);
    } else if (const auto query = query_of(self, *self.lookup.find(text_of(result, "the id")))) {
      found.push_back(*query);
    }
    self.queries.clear();
    self.query_texts.clear();
    for (const QueryInForce& query : found)
      self.queries.push_back({to_c(self.query_texts.emplace_back(query.text.sql)),
                              to_c(name_of(query.text.dialect)), query.since});
    first = self.queries.data();
    size = self.queries.size();
  });
}

headwater_error* headwater_journal_set_progress(headwater_journal* journal,
                                                const headwater_progress* progress) {
  return guard([&] {
    if (progress == nullptr) {
      required(journal, "journal").on_progress = nullptr;
      return;
    }
    Callbacks<headwater_progress> given(progress, "progress");
    if (given->report == nullptr) fail(Code::invalid_argument, "progress.report is NULL");
    const auto shared = std::make_shared<const Callbacks<headwater_progress>>(std::move(given));
    required(journal, "journal").on_progress = [shared](double share) {
      if ((*shared)->report((*shared)->context, share) == 0)
        fail(Code::cancelled, "the question was cancelled");
    };
  });
}

headwater_error* headwater_journal_impact_where(headwater_journal* journal, headwater_text table,
                                                headwater_text condition,
                                                const headwater_options* options,
                                                headwater_cursor** cursor) {
  return guard([&] {
    auto& made = out(cursor, "cursor");
    auto& self = required(journal, "journal");
    settings_of(options).allow_only({});
    ResultCursorPtr results = self.lookup.results({}, kNoTime, kEndOfTime);
    const std::vector<QueryInForce> queries =
        read_queries(self.lookup.directory(), results->run().id);
    const UserFunctions functions = functions_of(options);
    sql::Catalog plain{functions,
                       {queries.empty() ? sql::Dialect::headwater : queries.back().text.dialect}};
    std::optional<sql::BoundQuery> query;
    try {
      if (!queries.empty()) query.emplace(queries.back().text, functions);
    } catch (const Error& error) {
      // The condition need not call the functions that the query lacks here.
      if (error.code() != Code::invalid_sql) throw;
    }
    const auto filter = std::make_shared<ImpactFilter>();
    filter->add(results->run(), text_of(table, "table"), bytes_of(condition, "condition"),
                query ? query->catalog : plain);
    const auto total = static_cast<double>(results->run().result_count());
    std::unique_ptr<headwater_cursor> opened(new headwater_cursor{std::move(results)});
    opened->is_wanted = [filter, on_progress = self.on_progress, total,
                         seen = 0.0](const ExplanationCursor& why) mutable {
      if (on_progress) on_progress(std::min(1.0, ++seen / total));
      return std::ranges::any_of(filter->conditions,
                                 [&](auto& one) { return one.holds_for_any(why); });
    };
    made = opened.release();
  });
}
