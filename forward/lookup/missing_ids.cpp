#include "forward/lookup/missing_ids.hpp"

#include <charconv>

namespace hw {
namespace {

template <class Number>
bool read_number(std::string_view digits, Number& number) {
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc() && end == digits.end();
}

template <class... Args>
Error not_found(fmt::format_string<Args...> message, Args&&... args) {
  return {Code::not_found, fmt::format(message, std::forward<Args>(args)...)};
}

Error lost_in(const std::string& damage, std::string_view what) {
  return {Code::corrupt, fmt::format("{} was not found, and may lie in damage: {}", what, damage)};
}

const Stream& stream_named(const RunIndex& run, std::string_view name, StreamKind kind) {
  if (const Stream* stream = run.find_stream(name, kind)) return *stream;
  const Stream* stream = run.find_stream(name);
  if (stream == nullptr && !run.damage().empty()) throw lost_in(run.damage(), name);

  std::string others;
  for (const auto& other : run.streams) {
    if (!other || run.find_stream(other->name, kind) != other.get()) continue;
    others += (others.empty() ? "" : ", ") + other->name;
  }
  const char* wanted = kind == StreamKind::table ? "table" : "output";
  const std::string choice =
      others.empty() ? "the run has none so far" : fmt::format("its {}s are: {}", wanted, others);
  if (stream == nullptr) throw not_found("the run has no {} named {}; {}", wanted, name, choice);
  if (stream->kind == StreamKind::view) {
    throw not_found("the rows of {} are only steps on the way to the run's results; {}", name,
                    choice);
  }
  throw not_found("the rows of {} are {}", name,
                  kind == StreamKind::table ? "results, not inputs: ask why"
                                            : "inputs, not results: ask for their impact");
}

}  // namespace

WrittenId::WrittenId(std::string_view written) : text(written) {
  const std::size_t colon = written.rfind(':');
  const std::string_view source = written.substr(0, colon);
  const std::size_t dot = source.find('.');
  stream = source.substr(0, dot);
  if (colon == written.npos || stream.empty() || !read_number(written.substr(colon + 1), number) ||
      (dot != source.npos && !read_number(source.substr(dot + 1), partition))) {
    fail(Code::invalid_argument, "\"{}\" is not an id, such as alerts:7 or readings.3:42", written);
  }
}

const Stream& output_named(const RunIndex& run, std::string_view name) {
  return stream_named(run, name, StreamKind::output);
}

const Stream& table_named(const RunIndex& run, std::string_view name) {
  return stream_named(run, name, StreamKind::table);
}

// A view's results are numbered in a row, so the ones that remain tell what became of the others.
Error missing_result(const RunIndex& run, const Stream& view, const WrittenId& id,
                     std::string damage) {
  if (id.partition != 0 || id.number == 0) {
    return not_found("there is no {}: results are numbered from {}:1", id.text, view.name);
  }
  const auto kept = run.extent({SpanKind::results, view.index});
  if (run.is_trimmed() && kept && id.number < kept->first && run.segments.front().damage.empty()) {
    return not_found("{} has been deleted by retention; the oldest that remains is {}:{}", id.text,
                     view.name, kept->first);
  }
  if (damage.empty()) damage = run.damage();
  if (!damage.empty()) return lost_in(damage, id.text);
  const char* so_far = run.has_ended() ? "" : " so far";
  if (kept) {
    return not_found("there is no {}: the last{} is {}:{}", id.text, so_far, view.name, kept->last);
  }
  if (run.is_trimmed()) {
    return not_found("there is no {}: retention has deleted any results that {} had", id.text,
                     view.name);
  }
  return not_found("there is no {}: {} has had no results{}", id.text, view.name, so_far);
}

Error missing_input(const RunIndex& run, const Stream& table, const WrittenId& id,
                    std::string damage) {
  if (damage.empty()) damage = run.damage();
  if (!damage.empty()) return lost_in(damage, id.text);
  const auto kept = run.extent({SpanKind::inputs, table.index, id.partition});
  if (run.is_trimmed() && (!kept || id.number < kept->first)) {
    return not_found("{} is older than the journal: retention has deleted any results it caused",
                     id.text);
  }
  std::string doubts;
  if (!kept || id.number > kept->last) {
    doubts = fmt::format("; no later row of {}{} has either, so it may not exist", table.name,
                         id.partition == 0 ? "" : fmt::format(".{}", id.partition));
  } else if (run.is_trimmed()) {
    doubts = ", or only ones that retention has deleted";
  }
  if (run.extent({SpanKind::rejected, table.index})) {
    doubts += fmt::format("; it may be among the rows that {} rejected", table.name);
  }
  return not_found("{} has caused no result{}{}", id.text, run.has_ended() ? "" : " so far",
                   doubts);
}

}  // namespace hw
