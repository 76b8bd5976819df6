#include "bindings/cli/run/rejects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <vector>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/spelling.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

using headwater::to_string;
using headwater::view;

constexpr std::uint64_t kReported = 5;  // of each stream and reason

// What the reader knows of a rejected row, if it is in the current batch.
struct Source {
  const Partition* partition = nullptr;
  std::uint64_t line = 0;
  std::optional<std::size_t> row;
  const MalformedRow* malformed = nullptr;
  std::string_view column;
};

Source malformed_source(const Partition& partition) {
  const MalformedRow& row = *partition.batch.malformed();
  return {&partition, row.line, std::nullopt, &row, row.problem.column};
}

Source source_of(const headwater_rejection& rejection, const Partition* current) {
  if (current == nullptr || rejection.input_count != 1) return {};
  const headwater_id& id = rejection.inputs[0];
  if (view(id.stream->name) != current->table || id.partition != current->number) return {};
  if (const auto& malformed = current->batch.malformed();
      malformed && malformed->number == id.number) {
    return malformed_source(*current);
  }
  const auto origin = current->batch.find(id.number);
  if (!origin) return {};
  Source source{current, origin->line, origin->row};
  if (rejection.reason == HEADWATER_REASON_LATE || rejection.reason == HEADWATER_REASON_FUTURE) {
    source.column = view(id.stream->columns[id.stream->time_column].name);
  }
  return source;
}

std::string report(const headwater_rejection& rejection, const Source& source) {
  std::string text;
  if (source.partition != nullptr) {
    text = source.partition->input->name();
    if (source.line != 0) text += fmt::format(", line {}", source.line);
    if (source.malformed != nullptr && source.malformed->problem.position != 0) {
      text += fmt::format(", column {}", source.malformed->problem.position);
      if (!source.column.empty()) text += fmt::format(" ({})", source.column);
    } else if (!source.column.empty()) {
      text += fmt::format(", column {}", source.column);
    }
    text += ": ";
  }
  if (rejection.reason == HEADWATER_REASON_ERROR) {
    text += fmt::format("view {} failed on ", view(rejection.stream->name));
    if (rejection.input_count != 1) text += rejection.input_count == 0 ? "a row" : "a row from ";
  }
  if (rejection.input_count > 0) text += to_string(rejection.inputs[0]);
  if (rejection.input_count > 1) text += fmt::format(" and {} more", rejection.input_count - 1);
  if (rejection.reason != HEADWATER_REASON_ERROR) {
    text += fmt::format(" is {}", rejection.reason == HEADWATER_REASON_FUTURE
                                      ? "in the future"
                                      : reason_name(rejection.reason));
  }
  append_printable(text += ": ", view(rejection.message));
  return text;
}

// Messages and file names need not be UTF-8.
void append_member(std::string& out, std::string_view key, std::string_view text) {
  std::string printable;
  if (!is_utf8(text)) append_printable(printable, text);
  out.append(",\"").append(key).append("\":");
  append_json_string(out, printable.empty() ? text : printable);
}

// `fields` are the columns of the source's batch, and are not needed for a malformed row.
std::string source_members(std::span<const headwater_field> fields, const Source& source) {
  std::string out;
  append_member(out, "file", source.partition->input->name());
  if (source.line != 0) out += fmt::format(",\"line\":{}", source.line);
  if (!source.column.empty()) append_member(out, "column", source.column);
  if (source.malformed != nullptr) {
    append_member(out, "raw", source.malformed->raw);
    if (!is_utf8(source.malformed->raw)) {
      append_hex(out += ",\"raw_bytes\":\"\\", source.malformed->raw);
      out += '"';
    }
  } else {
    std::vector<headwater_value> values(fields.size());
    for (std::size_t column = 0; column < values.size(); ++column) {
      values[column] = source.partition->batch.value(*source.row, column);
    }
    append_json_cells(out += ",\"row\":", {.columns = fields.data(), .column_count = fields.size()},
                      values.data());
  }
  return out;
}

// Leaves the object open.
void append_rejection(std::string& out, const headwater_rejection& rejection) {
  out += "{\"id\":";
  if (rejection.input_count == 0) {
    out += "null";
  } else {
    append_json_id(out, rejection.inputs[0]);
  }
  append_member(out, "reason", reason_name(rejection.reason));
  append_member(out, "stream", view(rejection.stream->name));
  append_member(out, "message", view(rejection.message));
  if (rejection.time != HEADWATER_NO_TIME && rejection.reason != HEADWATER_REASON_MALFORMED) {
    append_member(out, "time", format_time(rejection.time));
  }
  if (rejection.reason == HEADWATER_REASON_LATE) {
    append_member(out, "lateness", format_duration(rejection.lateness));
    if (rejection.moved_by.stream != nullptr) {
      append_json_id(out += ",\"moved_by\":", rejection.moved_by);
    }
  } else if (rejection.reason == HEADWATER_REASON_ERROR) {
    out += ",\"inputs\":[";
    for (std::size_t at = 0; at < rejection.input_count; ++at) {
      append_json_id(out += at == 0 ? "" : ",", rejection.inputs[at]);
    }
    out += ']';
  }
}

}  // namespace

std::uint64_t count_rejections(const headwater::Pipeline& pipeline) {
  std::uint64_t count = 0;
  for (const headwater::Stream stream : pipeline.streams()) {
    count += pipeline.stat(stream.name(), HEADWATER_ROWS_REJECTED);
  }
  return count;
}

void Rejects::write_to(const std::string& path, bool syncs_each_flush) {
  wants_json_ = true;
  file_.emplace(path, syncs_each_flush);
}

void Rejects::forward_to(std::function<void(std::string)> send, bool has_file) {
  send_ = std::move(send);
  wants_json_ = has_file;
}

void Rejects::pull(headwater::Pipeline& pipeline, const Partition* current) {
  const std::span<const headwater_rejection> rejections = pipeline.pull_rejections();
  if (file_ && file_->is_resuming()) {
    if (!rejections.empty()) {
      file_->rejoin(count_rejections(pipeline) - rejections.size());
    } else if (current != nullptr && current->batch.malformed()) {
      const MalformedRow& row = *current->batch.malformed();
      replayed_sources_[{current->table, current->number, row.number}] =
          source_members({}, malformed_source(*current));
    }
  }
  for (std::size_t i = 0; i < rejections.size(); ++i) {
    add(pipeline, rejections[i], current, [&]() -> const headwater_row* {
      const std::optional<headwater::Row> row = pipeline.rejected_row(i);
      return row ? &**row : nullptr;
    });
  }
  if (!rejections.empty()) replayed_sources_.clear();
}

std::span<const headwater_field> Rejects::given_fields(const headwater::Pipeline& pipeline,
                                                       const headwater_stream& table) {
  const auto [entry, is_new] = given_fields_.try_emplace(&table);
  if (!is_new) return entry->second;
  for (const headwater_field& field : std::span(table.columns, table.column_count)) {
    const std::string option = std::string(view(field.name)) + ".generated";
    if (pipeline.table_option(view(table.name), option) != "true") entry->second.push_back(field);
  }
  return entry->second;
}

void Rejects::add(const headwater::Pipeline& pipeline, const headwater_rejection& rejection,
                  const Partition* current, const std::function<const headwater_row*()>& find_row) {
  const std::string_view stream = view(rejection.stream->name);
  Tally& tally = tallies_[{std::string(stream), rejection.reason}];
  Entry entry;
  if (tally.count < kReported) entry.report = report(rejection, source_of(rejection, current));
  if (wants_json_) {
    const Source source = source_of(rejection, current);
    append_rejection(entry.json, rejection);
    if (source.partition != nullptr) {
      entry.json += source_members(given_fields(pipeline, *rejection.inputs[0].stream), source);
      entry.may_be_repeated = source.partition->input->can_replay();
    } else if (const headwater_row* row = find_row()) {
      append_json_cells(entry.json += ",\"row\":", *row->id.stream, row->values);
    } else if (rejection.reason == HEADWATER_REASON_MALFORMED && rejection.input_count == 1) {
      const headwater_id& id = rejection.inputs[0];
      entry.json += replayed_sources_[{std::string(stream), id.partition, id.number}];
    }
    entry.json += '}';
  }
  if (rejection.reason == HEADWATER_REASON_LATE && rejection.input_count > 0) {
    entry.lateness = rejection.lateness;
    entry.id = to_string(rejection.inputs[0]);
    if (rejection.moved_by.stream != nullptr) entry.moved_by = to_string(rejection.moved_by);
  }
  if (send_) {
    std::ostringstream message;
    message << rejection.reason << ' ' << entry.lateness;
    for (const std::string_view text :
         {stream, {entry.report}, {entry.json}, {entry.id}, {entry.moved_by}}) {
      message << std::quoted(text);
    }
    send_(std::move(message).str());
  }
  record(tally, std::move(entry));
}

void Rejects::add_forwarded(std::string_view message) {
  std::istringstream words{std::string(message)};
  headwater_reason reason = 0;
  std::string stream;
  Entry entry;
  words >> reason >> entry.lateness;
  for (std::string* text : {&stream, &entry.report, &entry.json, &entry.id, &entry.moved_by}) {
    words >> std::quoted(*text);
  }
  if (!words) fail("another worker sent a rejection that cannot be read");
  record(tallies_[{stream, reason}], std::move(entry));
}

void Rejects::record(Tally& tally, Entry entry) {
  if (++tally.count <= kReported && !send_) say(entry.report);
  if (!entry.moved_by.empty()) {
    Streak& streak = tally.current;
    if (streak.moved_by != entry.moved_by) streak = {entry.moved_by};
    streak.lateness = std::max(streak.lateness, entry.lateness);
    if (++streak.count > tally.longest.count) tally.longest = streak;
  }
  if (entry.lateness > tally.lateness) {
    tally.lateness = entry.lateness;
    tally.latest = std::move(entry.id);
    tally.moved_by = std::move(entry.moved_by);
  }
  if (file_) file_->add(entry.json, entry.may_be_repeated);
}

void Rejects::flush() {
  if (file_) file_->flush();
}

std::string Rejects::advice_on(const Tally& tally) {
  std::string advice = "; ";
  const Streak& streak = tally.longest;
  if (streak.count > 1 && 4 * streak.count >= tally.count && streak.lateness >= 2 * kHour) {
    advice += fmt::format(
        "{} jumped ahead, and made {} of them late. If its time is wrong, max_jump = '{}' would "
        "reject that row instead. If not, ",
        streak.moved_by, streak.count, format_duration(streak.lateness >= 2 * kDay ? kDay : kHour));
  }
  advice += fmt::format("lateness = '{}' would have taken them all. Furthest behind was {}",
                        format_duration(tally.lateness), tally.latest);
  if (!tally.moved_by.empty())
    advice += fmt::format(", after {} moved the watermark", tally.moved_by);
  return advice;
}

void Rejects::sum_up(std::uint64_t in_all) {
  if (send_) return;
  std::uint64_t total = 0;
  std::string details;
  for (const auto& [key, tally] : tallies_) {
    total += tally.count;
    details += fmt::format("\n  {}: {} {}", key.first, tally.count, reason_name(key.second));
    if (!tally.latest.empty()) details += advice_on(tally);
  }
  earlier_ = in_all - std::min(in_all, total);
  if (earlier_ > 0) say(fmt::format("rejected {} before the restart", counted(earlier_, "row")));
  if (total == 0) return;
  say(fmt::format("rejected {} ({}){}", counted(total, "row"),
                  file_ ? "see " + file_->name() : "--rejects FILE would keep them and exit with 0",
                  details));
}

}  // namespace hw::cli
