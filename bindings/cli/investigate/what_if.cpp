// The subcommands about a run's query: what it was, and what another would have given.

#include "bindings/cli/base/query.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/investigate/selection.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {

using headwater::view;

namespace {

// --view names an output of the other query, or else one of the run.
void check_view(const Inquiry& inquiry, Selection& selection, const std::string& sql) {
  const auto queries = selection.journal().queries("");
  if (inquiry.view.empty() || queries.empty()) return;
  const std::string dialect(inquiry.dialect.empty() ? view(queries.back().dialect)
                                                    : inquiry.dialect);
  const headwater::Pipeline other = open_query({inquiry.query, sql, dialect});
  for (const headwater::Stream stream : other.streams()) {
    if (stream->kind == HEADWATER_OUTPUT && equal_ignoring_case(inquiry.view, stream.name()))
      return;
  }
  selection.open_cursor();
}

}  // namespace

int print_queries(const Inquiry& inquiry) {
  Selection selection(inquiry);
  const auto queries = selection.journal().queries(inquiry.ids.empty() ? "" : inquiry.ids.front());
  if (queries.empty())
    fail("this run's journal has no SQL: it is a tracker's, a Flink job's or of release 0.1");
  Output output;
  for (const headwater_query& query : queries) {
    std::string& text = output.text();
    const bool has_time = query.since != HEADWATER_NO_TIME && query.since != INT64_MAX;
    if (inquiry.printing.format == Format::jsonl) {
      text += fmt::format(R"({{"since":{},"dialect":"{}","sql":)",
                          has_time ? '"' + format_time(query.since) + '"' : "null",
                          view(query.dialect));
      append_json_string(text, view(query.sql));
      text += '}';
    } else {
      if (&query != queries.data())
        text += fmt::format("\n-- Changed{}:\n",
                            has_time ? " at the watermark " + format_time(query.since) : "");
      append_printable(text, view(query.sql), "\n\t");
      if (text.ends_with('\n')) text.pop_back();
    }
    output.end_line();
  }
  output.flush();
  return 0;
}

int print_what_if(const Inquiry& inquiry) {
  Selection selection(inquiry);
  headwater::Options options;
  if (!inquiry.dialect.empty()) options.set("dialect", inquiry.dialect);
  const std::string sql = read_text_file(inquiry.query);
  std::optional<headwater::Comparison> comparison;
  try {
    comparison = selection.journal().what_if(sql, selection.from(), selection.to(), options);
  } catch (const headwater::Error& error) {
    if (error.code() != HEADWATER_INVALID_SQL) throw;
    refuse("{}: {}", inquiry.query, error.what());
  }
  check_view(inquiry, selection, sql);
  if (!comparison->note().empty()) say(comparison->note());
  Output output;
  Printer printer(output, inquiry.printing);
  std::uint64_t added = 0;
  std::uint64_t removed = 0;
  while (const auto difference = comparison->next()) {
    if (!inquiry.view.empty() &&
        !equal_ignoring_case(inquiry.view, difference->explanation.result().stream().name()))
      continue;
    ++(difference->is_added ? added : removed);
    printer.print(*difference);
    output.flush();
  }
  say(fmt::format("{} added, {} removed", counted(added, "result"), removed));
  return 0;
}

}  // namespace hw::cli
