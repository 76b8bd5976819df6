#include "bindings/cli/run/result_file.hpp"

#include <algorithm>

#include "bindings/connectors/base/failure.hpp"

namespace hw::cli {
namespace {

const char* format_name(const FileRoute& route) {
  return route.format == Format::csv ? "csv" : "jsonl";
}

std::string kind_of(std::string_view format, headwater::Stream view) {
  return fmt::format("{} of {}", format, view.name());
}

// Nothing if the run stopped before its journal had any event.
std::optional<headwater::Cursor> results_in(const std::string& journal, headwater::Stream view,
                                            headwater::Time from) {
  try {
    return headwater::Journal(journal).results(view.name(), from);
  } catch (const headwater::Error& error) {
    if (error.code() != HEADWATER_NOT_FOUND) throw;
    return std::nullopt;
  }
}

// The number of the next result. Damage is passed over, and shows as a gap in the numbers.
std::optional<std::uint64_t> next_number(std::optional<headwater::Cursor>& cursor) {
  while (cursor) {
    try {
      const auto result = cursor->next();
      if (!result) break;
      return (*result)->id.number;
    } catch (const headwater::Error& error) {
      if (error.code() != HEADWATER_CORRUPT) throw;
    }
  }
  return std::nullopt;
}

}  // namespace

ResultFile::ResultFile(headwater::Pipeline& pipeline, const FileRoute& route, bool is_explained)
    : pipeline_(pipeline),
      view_(route.view),
      is_explained_(is_explained),
      is_csv_(route.format == Format::csv),
      file_(route.path, kind_of(format_name(route), view_)),
      printer_(
          [this](std::string_view piece) {
            if (!is_muted_) file_.write([&](Output& output) { output.add(piece); });
          },
          headwater::Options().set("format", format_name(route))) {}

void ResultFile::start() {
  if (!file_.is_stream()) file_.truncate();
  print_header(false);
}

void ResultFile::resume(std::span<const OutputMark> marks, const std::string& journal) {
  if (file_.is_stream()) return start();
  std::optional<OutputMark> mark = file_.find_mark(marks);
  if (!mark) mark = take_over(marks, journal);
  if (mark && is_csv_) refuse_other_header();
  if (!mark && file_.size() > 0) {
    refuse_to_lose_results(journal);
    say(file_.name() + " does not match the checkpoint, so it is written again from the journal");
  }
  // The old bytes are written over, not removed first, as someone may be following the file.
  file_.seek(mark ? mark->size : 0);
  print_header(mark.has_value());
  last_number_ = mark ? mark->count : 0;
  copy_from(journal,
            mark ? headwater::Time(headwater::Duration(mark->extra)) : headwater::Time::min());
  file_.truncate();
}

// The file may be that of a view which a change has renamed. Its lines stay, and are followed by
// all the results that have the new name.
std::optional<OutputMark> ResultFile::take_over(std::span<const OutputMark> marks,
                                                const std::string& journal) {
  std::vector<std::string> kinds{"rejects"};
  for (const headwater::Stream stream : pipeline_.streams()) {
    if (stream->kind == HEADWATER_OUTPUT)
      kinds.insert(kinds.end(), {kind_of("csv", stream), kind_of("jsonl", stream)});
  }
  std::optional<OutputMark> mark = file_.find_other_mark(marks, kinds);
  if (!mark || (!is_csv_ && file_.read_at(0, 1) != "{")) return std::nullopt;
  std::optional<headwater::Cursor> all = results_in(journal, view_, headwater::Time::min());
  const std::optional<std::uint64_t> first = next_number(all);
  mark->count = first ? *first - 1 : pipeline_.stat(view_.name(), HEADWATER_ROWS_OUT);
  mark->extra = HEADWATER_NO_TIME;
  return mark;
}

// The printer has to be told even of a header that is already written, or it would repeat it.
void ResultFile::print_header(bool is_written) {
  is_muted_ = is_written;
  printer_.print_header(view_, is_explained_);
  is_muted_ = false;
}

// A changed query may have given the view other columns.
void ResultFile::refuse_other_header() const {
  std::string header;
  headwater::Printer([&](std::string_view piece) { header += piece; },
                     headwater::Options().set("format", "csv"))
      .print_header(view_, is_explained_);
  if (file_.read_at(0, header.size()) == header) return;
  fail(
      "cannot resume {0}: its header does not have the columns that {1} has now. Move it away, and "
      "a new {0} will get the results that have them",
      file_.name(), view_.name());
}

void ResultFile::refuse_to_lose_results(const std::string& journal) {
  if (pipeline_.stat(view_.name(), HEADWATER_ROWS_OUT) == 0) return;
  std::optional<headwater::Cursor> all = results_in(journal, view_, headwater::Time::min());
  if (next_number(all) == 1U) return;
  fail(
      "cannot resume {0}: it does not match the checkpoint, and the journal no longer has all the "
      "results of {1}. Move it away, and a new {0} will get those that are left",
      file_.name(), view_.name());
}

void ResultFile::copy_from(const std::string& journal, headwater::Time from) {
  std::optional<headwater::Cursor> cursor = results_in(journal, view_, from);
  bool has_left_out = false;
  while (const std::optional<std::uint64_t> number = next_number(cursor)) {
    if (*number <= last_number_) continue;
    try {
      printer_.print_why(*cursor);
      advance_to(*number, *number);
    } catch (const headwater::Error& error) {
      if (error.code() == HEADWATER_CORRUPT) continue;
      // CSV refuses a result that lacks the header's columns.
      if (error.code() != HEADWATER_INVALID_ARGUMENT || !is_csv_) throw;
      last_number_ = *number;
      has_left_out = true;
    }
  }
  if (has_left_out) {
    say(
        fmt::format("{} leaves out the results from when {} had other columns; `headwater results` "
                    "has them all",
                    file_.name(), view_.name()));
  }
}

void ResultFile::add(headwater::Results results) {
  if (results.view().name() != view_.name()) return;
  const std::uint64_t first = results.id(0).number;
  const std::uint64_t last = results.id(results.size() - 1).number;
  if (last <= last_number_) return;
  // Only a run with a journal repeats results, and such a run explains them.
  const std::size_t repeated = std::max(last_number_ + 1, first) - first;
  if (is_explained_) {
    printer_.print_why(pipeline_, repeated, results.size() - repeated);
  } else {
    printer_.print(results);
  }
  advance_to(first + repeated, last);
}

void ResultFile::advance_to(std::uint64_t first, std::uint64_t last) {
  if (first > last_number_ + 1 && !file_.is_stream()) {
    say(fmt::format("{} lacks results {} to {} of {}, which the journal no longer has",
                    file_.name(), last_number_ + 1, first - 1, view_.name()));
  }
  last_number_ = last;
}

std::optional<OutputMark> ResultFile::sync() {
  if (file_.is_stream()) return std::nullopt;
  file_.sync();
  OutputMark mark = file_.mark_at(file_.size());
  mark.count = last_number_;
  // No later result has an earlier time, so resuming need not read the journal from its start.
  mark.extra = pipeline_.stat(view_.name(), HEADWATER_WATERMARK);
  return mark;
}

}  // namespace hw::cli
