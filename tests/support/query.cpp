#include "tests/support/query.hpp"

#include <fmt/core.h>

namespace headwater::test {
namespace {

template <class Items, class Show>
std::string joined(const Items& items, std::string_view separator, Show show_item) {
  std::string text;
  bool is_first = true;
  for (const auto& item : items) {
    text.append(std::exchange(is_first, false) ? "" : separator).append(show_item(item));
  }
  return text;
}

}  // namespace

Time at(double seconds) {
  return Time(std::chrono::round<Duration>(std::chrono::duration<double>(seconds)));
}

std::string show(Value value) {
  switch (value.type()) {
    case HEADWATER_BOOLEAN:
      return value.boolean() ? "true" : "false";
    case HEADWATER_BIGINT:
      return std::to_string(value.integer());
    case HEADWATER_DOUBLE:
      return value.real() != value.real() ? "NaN" : fmt::format("{}", value.real());
    case HEADWATER_TIMESTAMP:
      return fmt::format("{}", static_cast<double>(value->integer) / 1e6);
    case HEADWATER_NULL:
      return "NULL";
    default:
      return std::string(view(value->text));
  }
}

std::string show(Row row) {
  return joined(row.values(), ",", [](Value value) { return show(value); });
}

std::string show_ids(Rows rows) {
  return joined(rows, " ", [](Row row) { return row.id(); });
}

std::string show(ExplanationView ancestry) {
  return show(ancestry.result()) + " <- " + show_ids(ancestry.inputs());
}

Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return {0, "no error"};
}

Query::Query(std::string_view sql, const Options& options, bool forward) {
  if (forward) reader_ = Reader::attach(feed_.emplace());
  pipeline_.emplace(sql, options, forward ? &*feed_ : nullptr);
}

Source Query::source(const std::string& table, std::uint32_t partition) {
  Source& source = sources_[{table, partition}];
  if (source != 0) return source;
  source = pipeline_->open_source(table, partition);
  for (const Stream stream : pipeline_->streams()) {
    if (stream.name() == table) tables_.emplace(source, stream);
  }
  return source;
}

std::size_t Query::push(Source source, const std::vector<std::vector<Value>>& rows) {
  std::vector<ColumnBuilder> builders;
  for (const headwater_field& field : tables_.at(source).columns()) {
    builders.emplace_back(field.type);
    for (const auto& row : rows) builders.back().add(row.at(builders.size() - 1));
  }
  std::vector<headwater_column> columns;
  columns.reserve(builders.size());
  for (const ColumnBuilder& builder : builders) columns.push_back(builder.column());
  return pipeline_->push_batch(source, {rows.size(), columns.size(), columns.data(), nullptr});
}

std::int64_t Query::bytes_held() const {
  std::int64_t bytes = 0;
  for (const Stream stream : pipeline_->streams()) {
    bytes += pipeline_->stat(stream.name(), HEADWATER_BYTES_HELD);
  }
  return bytes;
}

Lines Query::results() {
  Lines lines;
  while (const auto results = pipeline_->pull()) {
    const std::span columns((*results)->batch.columns, (*results)->batch.column_count);
    for (std::size_t row = 0; row < results->size(); ++row) {
      lines.push_back(joined(columns, ",", [&](auto column) { return show(cell(column, row)); }));
    }
  }
  return lines;
}

Lines Query::explained() {
  Lines lines;
  while (const auto results = pipeline_->pull()) {
    for (std::size_t row = 0; row < results->size(); ++row) {
      lines.push_back(show(pipeline_->why(row)));
    }
  }
  return lines;
}

Lines Query::rejected() {
  constexpr const char* kReasons[] = {"", "late ", "future ", "malformed ", "error "};
  Lines lines;
  for (const headwater_rejection& rejection : pipeline_->pull_rejections()) {
    lines.push_back(kReasons[rejection.reason] +
                    joined(std::span(rejection.inputs, rejection.input_count), " ", to_string));
  }
  return lines;
}

Lines Query::feed() {
  Lines lines;
  while (lines.empty() || lines.back() != "end") {
    const Events events = reader_->next(Duration(0));
    if (events.empty()) break;
    for (const Event event : events) {
      const bool is_input = event.kind() == HEADWATER_EVENT_INPUTS;
      if (is_input || event.kind() == HEADWATER_EVENT_EXPIRED) {
        for (const Row row : event.rows()) {
          lines.push_back((is_input ? "input " : "expired ") + row.id());
        }
      } else if (event.kind() == HEADWATER_EVENT_RESULT) {
        const ExplanationView why = event.explanation();
        lines.push_back("result " + why.result().id() + " <- " + show_ids(why.inputs()));
      } else if (event.kind() == HEADWATER_EVENT_WATERMARK) {
        lines.push_back("watermark " + show(event.time()));
      } else if (event.kind() == HEADWATER_EVENT_REJECTED) {
        lines.push_back(fmt::format("rejected {} {}", event.stream().name(), event->count));
      } else if (event.kind() == HEADWATER_EVENT_END) {
        lines.emplace_back("end");
      }
    }
  }
  return lines;
}

}  // namespace headwater::test
