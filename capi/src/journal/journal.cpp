#include <algorithm>

#include "capi/src/explanation.hpp"
#include "capi/src/guard.hpp"
#include "capi/src/journal/handle.hpp"
#include "capi/src/options.hpp"
#include "capi/src/print/printer.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

headwater_run describe(const RunIndex& run, const std::string& id, bool is_being_written) {
  headwater_run about{to_c(id), HEADWATER_RUN_STOPPED, 0, run.result_count(), kNoTime, kNoTime};
  if (is_being_written) about.state = HEADWATER_RUN_WRITING;
  if (run.has_ended()) about.state = HEADWATER_RUN_ENDED;
  for (const RunIndex::IndexedSegment& indexed : run.segments) {
    for (const SegmentIndex::Span& span : indexed.index->spans) {
      if (span.key.kind != SpanKind::times) continue;
      const Time first = time_of(span.first);
      about.first_time = about.first_time == kNoTime ? first : std::min(about.first_time, first);
      about.last_time = std::max(about.last_time, time_of(span.last));
    }
  }
  return about;
}

std::unique_ptr<headwater_cursor> cursor_of(Lookup::Impact impact) {
  std::unique_ptr<headwater_cursor> cursor(new headwater_cursor{std::move(impact.results)});
  const Stream& table = impact.input.rows->table();
  const Views columns = (cursor->input_cells = impact.input.rows->cells())->views();
  for (const ColumnView& column : columns) {
    cursor->input_values.push_back(to_c(column.value(impact.input.row)));
  }
  cursor->input = {{cursor->catalog.share(table).get(), impact.id.number, impact.id.partition},
                   event_time(table, columns.data(), impact.input.row),
                   cursor->input_values.data()};
  cursor->run = cursor->results->run().id.hex();
  cursor->impact = {&cursor->input, to_c(cursor->run), impact.is_live, impact.is_partial};
  return cursor;
}

// Each input's id in every table of its name, with its position among `inputs`, in the ids' order.
std::vector<std::pair<InputId, std::size_t>> ids_in(const RunIndex& run,
                                                    std::span<const headwater_id> inputs) {
  std::vector<std::pair<InputId, std::size_t>> ids;
  ids.reserve(inputs.size());
  const headwater_stream* named = nullptr;
  std::vector<std::uint32_t> tables;
  for (const headwater_id& input : inputs) {
    if (&required(input.stream, "an input's stream") != named) {
      named = input.stream;
      const Stream* table =
          run.find_stream(bytes_of(named->name, "a stream's name"), StreamKind::table);
      tables = table != nullptr ? run.namesakes(table->index) : std::vector<std::uint32_t>();
    }
    for (const std::uint32_t table : tables) {
      ids.emplace_back(InputId{table, input.partition, input.number}, &input - inputs.data());
    }
  }
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

headwater_error* headwater_journal_open(headwater_text directory, const headwater_options* options,
                                        headwater_journal** journal) {
  return guard([&] {
    auto& made = out(journal, "journal");
    const Options& settings = settings_of(options);
    settings.allow_only({"run"});
    made = new headwater_journal{
        Lookup(std::string(bytes_of(directory, "directory")), settings.text("run"))};
  });
}

void headwater_journal_free(headwater_journal* journal) { delete journal; }

headwater_error* headwater_journal_runs(headwater_journal* journal, const headwater_run** runs,
                                        size_t* count) {
  return guard([&] {
    auto& first = out(runs, "runs");
    auto& size = out(count, "count");
    auto& self = required(journal, "journal");
    self.runs.clear();
    self.run_ids.clear();
    for (RunIndexPtr run : self.lookup.runs()) {
      const bool is_being_written = self.lookup.is_being_written(*run);
      // Its writer may have ended it, and gone, since it was read.
      if (!is_being_written && !run->has_ended()) {
        const RunIndexPtr latest = self.lookup.latest_run();
        if (latest->id == run->id) run = latest;
      }
      self.runs.push_back(
          describe(*run, self.run_ids.emplace_back(run->id.hex()), is_being_written));
    }
    first = self.runs.data();
    size = self.runs.size();
  });
}

headwater_error* headwater_journal_why(headwater_journal* journal, headwater_text result,
                                       headwater_explanation** explanation) {
  return guard([&] {
    auto& made = out(explanation, "explanation");
    const ResultCursorPtr found =
        required(journal, "journal").lookup.find(text_of(result, "the id"));
    StreamCatalog catalog;
    made = new Explanation(found->explain(), catalog);
  });
}

headwater_error* headwater_print_journal_why(headwater_printer* printer, headwater_journal* journal,
                                             headwater_text result) {
  return guard_printing(printer, [&](headwater_printer& self) {
    const ResultCursorPtr found =
        required(journal, "journal").lookup.find(text_of(result, "the id"));
    if (self.shows_deciding) print_deciding(self, *journal, *found);
    self.print(found->explain());
  });
}

headwater_error* headwater_journal_results(headwater_journal* journal, headwater_text view,
                                           int64_t from, int64_t to, headwater_cursor** cursor) {
  return guard([&] {
    auto& made = out(cursor, "cursor");
    const std::int64_t last = to == INT64_MIN ? to : to - 1;
    made = new headwater_cursor{
        required(journal, "journal").lookup.results(text_of(view, "view"), from, last)};
  });
}

headwater_error* headwater_journal_impact(headwater_journal* journal, headwater_text input,
                                          const headwater_impact** impact,
                                          headwater_cursor** cursor) {
  return guard([&] {
    if (impact != nullptr) *impact = nullptr;
    auto& made = out(cursor, "cursor");
    made =
        cursor_of(required(journal, "journal").lookup.impact(text_of(input, "the id"))).release();
    if (impact != nullptr) *impact = &made->impact;
  });
}

headwater_error* headwater_journal_live(headwater_journal* journal, const headwater_id* inputs,
                                        size_t count, uint8_t* live) {
  return guard([&] {
    auto& self = required(journal, "journal");
    if (count == 0) return;
    required(live, "live");
    const RunIndexPtr run = self.lookup.latest_run();
    const auto ids = ids_in(*run, {&required(inputs, "inputs"), count});
    std::vector<InputId> distinct;
    for (const auto& [id, position] : ids) {
      if (distinct.empty() || distinct.back() != id) distinct.push_back(id);
    }
    const std::vector<bool> answers = InputFinder(run).are_live(distinct);
    std::fill_n(live, count, 0);
    for (const auto& [id, position] : ids) {
      if (answers[std::ranges::lower_bound(distinct, id) - distinct.begin()]) live[position] = 1;
    }
  });
}

headwater_error* headwater_cursor_next(headwater_cursor* cursor, const headwater_row** result) {
  return guard([&] {
    auto& row = out(result, "result");
    auto& self = required(cursor, "cursor");
    const RowView* next = self.results->next();
    while (next != nullptr && self.is_wanted && !self.is_wanted(self.results->explain()))
      next = self.results->next();
    if (next == nullptr) return;
    self.result_values.clear();
    for (const ColumnView& column : Views(next->columns, next->stream->columns.size())) {
      self.result_values.push_back(to_c(column.value(next->row)));
    }
    self.result = {{self.catalog.share(*next->stream).get(), next->number},
                   next->time,
                   self.result_values.data()};
    row = &self.result;
  });
}

headwater_error* headwater_cursor_why(headwater_cursor* cursor,
                                      headwater_explanation** explanation) {
  return guard([&] {
    auto& made = out(explanation, "explanation");
    auto& self = required(cursor, "cursor");
    made = new Explanation(self.results->explain(), self.catalog);
  });
}

headwater_error* headwater_print_cursor_why(headwater_printer* printer, headwater_cursor* cursor) {
  return guard_printing(printer, [&](headwater_printer& self) {
    self.print(required(cursor, "cursor").results->explain());
  });
}

void headwater_cursor_free(headwater_cursor* cursor) { delete cursor; }
