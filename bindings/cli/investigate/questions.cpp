// The subcommands that answer on the terminal.

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/cli/investigate/result_printer.hpp"
#include "bindings/cli/investigate/selection.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

using headwater::view;

constexpr std::string_view kMaybeDeleted = ". Retention may have deleted earlier ones";

std::string verdict_on(const headwater::Impact& impact, std::uint64_t results,
                       const std::string& directory) {
  std::string verdict =
      fmt::format("{} caused {}, and ", impact.input().id(), counted(results, "result"));
  if (!impact.is_live()) {
    verdict += "has expired: it can cause no more";
  } else if (open_journal(directory, std::string(impact.run())).runs()[0].state ==
             HEADWATER_RUN_STOPPED) {
    verdict += "was still live when its run stopped";
    headwater::Journal all = open_journal(directory, {});
    if (view(all.runs().back().id) != impact.run()) verdict += "; a later run has made it void";
  } else {
    verdict += "is still live: it may cause more";
  }
  if (impact.is_partial()) verdict += kMaybeDeleted;
  return verdict;
}

int print_impact_where(const Inquiry& inquiry) {
  const std::string& table = inquiry.ids.front();
  const Inquiry of_run{.directory = inquiry.directory, .run = inquiry.run};
  Selection selection(of_run);
  headwater::Cursor cursor = selection.journal().impact_where(table, inquiry.condition);
  Output output;
  Printer printer(output, inquiry.printing);
  std::uint64_t count = 0;
  const auto losses = for_each_result(cursor, [&](headwater::Row) {
    ++count;
    printer.print_why(cursor);
  });
  output.flush();
  say(fmt::format("those inputs of {} caused {}{}", table, counted(count, "result"),
                  is_trimmed(selection.journal()) ? kMaybeDeleted : ""));
  return losses.empty() ? 0 : kExitFailure;
}

}  // namespace

int print_why(const Inquiry& inquiry) {
  headwater::Journal journal = open_journal(inquiry.directory, inquiry.run);
  Output output;
  Printer printer(output, inquiry.printing);
  if (inquiry.summarise) {
    printer.print(journal.summary(inquiry.ids.front()));
  } else {
    printer.print_why(journal, inquiry.ids.front());
  }
  output.flush();
  return 0;
}

int print_impact(const Inquiry& inquiry) {
  if (!inquiry.condition.empty()) return print_impact_where(inquiry);
  auto impact = open_journal(inquiry.directory, inquiry.run).impact(inquiry.ids.front());
  Output output;
  Printer printer(output, inquiry.printing);
  const bool is_text = inquiry.printing.format == Format::text;
  if (is_text) {
    output.text() += "input  ";
    printer.print(impact.input());
    output.end_line();
  }
  std::uint64_t count = 0;
  const auto losses = for_each_result(impact, [&](headwater::Row result) {
    ++count;
    printer.expect(result.stream(), true);
    printer.print_why(impact);
  });
  const std::string verdict = verdict_on(impact, count, inquiry.directory);
  if (is_text) {
    append_printable(output.text(), verdict);
    output.end_line();
  }
  output.flush();
  if (!is_text) say(verdict);
  return losses.empty() ? 0 : kExitFailure;
}

int print_results(const Inquiry& inquiry) {
  Selection selection(inquiry);
  Output output;
  ResultPrinter printer(output, inquiry.printing, inquiry.explain);
  if (inquiry.printing.format == Format::csv) printer.survey(selection.open_cursor());
  bool is_empty = true;
  selection.for_each_row([&](headwater::Row result, headwater::Cursor& cursor) {
    printer.print(result, cursor);
    is_empty = false;
  });
  output.flush();
  if (is_empty) say("no results");
  return selection.exit_status();
}

int print_runs(const Inquiry& inquiry) {
  headwater::Journal journal = open_journal(inquiry.directory, inquiry.run);
  Output output;
  bool has_losses = false;
  for (const headwater_run& run : journal.runs()) {
    std::string& line = output.text();
    if (inquiry.printing.format == Format::jsonl) {
      line += '{' + json_members(run) + '}';
    } else {
      line += fmt::format("{}  {:7}  {}", view(run.id), state_name(run.state),
                          counted(run.result_count, "result"));
      if (run.first_time != HEADWATER_NO_TIME) {
        line += fmt::format(", {} to {}", format_time(run.first_time), format_time(run.last_time));
      }
    }
    output.end_line();
    output.flush();
    headwater::Journal own = open_journal(inquiry.directory, std::string(view(run.id)));
    has_losses |= !losses_of(own).empty();
  }
  return has_losses ? kExitFailure : 0;
}

}  // namespace hw::cli
