#include "tests/integration/feed/story.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/provenance/model/explanation_builder.hpp"

namespace hw::test {
namespace {

enum { kReadings, kMeters, kHourly, kAlerts };

std::string text_of_row(Time time, std::span<const Value> values) {
  std::string text = time == kNoTime ? "@none" : fmt::format("@{}", time);
  for (const Value& value : values) text += " " + text_of(value);
  return text;
}

}  // namespace

std::string text_of(const Value& value) {
  if (value.type == Type::null) return "null";
  if (value.type == Type::real) return fmt::format("{:.3f}", value.real);
  if (!has_offsets(value.type)) return std::to_string(value.integer);
  std::uint32_t sum = 0;
  for (const unsigned char byte : value.bytes) sum = sum * 31 + byte;
  return fmt::format("{}#{}", value.bytes.size(), sum);
}

Story::Story(GraphListener& listener, unsigned seed) : listener_(listener), random_(seed) {
  const std::vector<Field> all_types = {{"at", Type::timestamp}, {"meter", Type::bigint},
                                        {"kwh", Type::real},     {"ok", Type::boolean},
                                        {"note", Type::text},    {"raw", Type::bytes}};
  streams_ = {{kReadings, "readings", StreamKind::table, all_types, 0},
              {kMeters, "meters", StreamKind::table, {{"street", Type::text}}},
              {kHourly, "hourly", StreamKind::view, {{"total", Type::real}}},
              {kAlerts, "alerts", StreamKind::output, all_types}};
  for (const Stream& stream : streams_) {
    listener_.on_stream(stream);
    lines_.push_back("stream " + stream.name);
  }
}

void Story::chapter(std::size_t inputs, std::size_t long_text) {
  announce(streams_[kReadings], random_() % 2 * 3, inputs, long_text);
  if (random_() % 4 == 0) announce(streams_[kMeters], 0, 1, 0);
  result(long_text);
  std::vector<InputId> dying;
  for (const auto& [id, row] : live_) {
    if (random_() % 3 == 0) dying.push_back(id);
  }
  expire(dying);
  if (results_ % 4 == 0) {
    listener_.on_rejected(streams_[kReadings], Reason::late, results_);
    lines_.push_back(fmt::format("rejected readings 1 {}", results_));
  }
  listener_.on_watermark(time_ += kSecond);
  lines_.push_back(fmt::format("watermark {}", time_));
  listener_.flush();
}

void Story::chapters(int count, std::size_t inputs) {
  for (int i = 0; i < count; ++i) chapter(inputs);
}

void Story::finish() {
  std::vector<InputId> all;
  all.reserve(live_.size());
  for (const auto& [id, row] : live_) all.push_back(id);
  expire(all);
  listener_.on_end();
  lines_.emplace_back("end");
  listener_.flush();
}

std::string Story::snapshot_line() const {
  std::string line = "snapshot";
  for (const auto& [id, row] : live_) line += " | " + row;
  return line;
}

void Story::announce(const Stream& table, std::uint32_t partition, std::size_t count,
                     std::size_t text) {
  std::vector<Column> columns;
  columns.reserve(table.columns.size());
  for (const Field& field : table.columns) columns.emplace_back(field.type);
  Buffer<NumberRange> numbers;
  std::uint64_t& next = next_numbers_[{table.index, partition}];
  const std::uint64_t strides[] = {1, 1, 7, std::uint64_t{1} << 40};
  const std::uint64_t stride = strides[random_() % 4];
  for (std::size_t i = 0; i < count; ++i, next += stride + (random_() % 8 == 0 ? 1 : 0)) {
    std::string bytes;
    const auto row = make_row(table, i == 0 ? text : 0, bytes);
    for (std::size_t column = 0; column < row.size(); ++column) columns[column].append(row[column]);
    append_range(numbers, {next, 1});
    const InputId id{table.index, partition, next};
    live_[id] = id_text(id) + text_of_row(table.time_column < 0 ? kNoTime : row[0].integer, row);
    lines_.push_back("input " + live_[id]);
  }
  std::vector<ColumnView> views;
  views.reserve(columns.size());
  for (const Column& column : columns) views.push_back(column.view());
  listener_.on_inputs(table, partition, numbers, views);
}

// Every other result is a diamond: two steps share a third, and share out the inputs.
void Story::result(std::size_t long_text) {
  ++results_;
  std::vector<InputId> edges;
  for (const auto& [id, row] : live_) {
    if (edges.empty() || random_() % 2 == 0) edges.push_back(id);
  }
  const std::uint32_t steps = results_ % 2 == 0 ? 3 : 0;
  const std::vector<std::uint32_t> parent_steps[] = {{0, 1}, {2}, {2}, {}};
  std::string line = fmt::format("result alerts:{}", results_);
  ExplanationBuilder result;
  for (std::uint32_t place = 0; place <= steps; ++place) {
    const Stream& view = streams_[place == 0 ? kAlerts : kHourly];
    std::string text;
    const auto values = make_row(view, long_text, text);
    if (place == 0) {
      result.begin(view, results_, time_, values);
    } else {
      result.add_step(view, time_, values);
      line += fmt::format(" | hourly:{}", place);
    }
    line += text_of_row(time_, values) + " <-";
    const Selection parents = steps > 0 ? parent_steps[place] : Selection();
    for (const auto step : parents) line += fmt::format(" hourly:{}", step + 1);
    std::vector<std::uint32_t> inputs;
    for (std::uint32_t i = place; i < edges.size(); i += steps + 1) {
      inputs.push_back(i);
      line += " " + id_text(edges[i]);
    }
    result.add_parents(parents, inputs);
  }
  for (const InputId& id : edges) {
    result.add_input(streams_[id.stream], id.partition, id.number);
    line += " | " + live_[id];
  }
  lines_.push_back(line);
  listener_.on_results(result.finish());
}

void Story::expire(const std::vector<InputId>& ids) {
  std::map<PartitionId, Buffer<NumberRange>> groups;
  for (const InputId& id : ids) {
    append_range(groups[{id.stream, id.partition}], {id.number, 1});
    lines_.push_back("expired " + live_[id]);
    live_.erase(id);
  }
  for (const auto& [id, numbers] : groups) {
    listener_.on_expired(streams_[id.stream], id.partition, numbers);
  }
}

std::vector<Value> Story::make_row(const Stream& stream, std::size_t long_text, std::string& text) {
  text = long_text > 0 ? std::string(long_text, 'x') : "é" + std::to_string(random_() % 1000);
  std::vector<Value> row;
  for (const Field& field : stream.columns) {
    Value value{field.type};
    // The spread of the integers changes with the chapter, so that every width occurs.
    const int bits[] = {63, 57, 50, 40, 0};
    if (field.type == Type::bigint) value.integer = std::int64_t(random_()) >> bits[results_ % 5];
    if (field.type == Type::timestamp) value.integer = time_ + std::int64_t(random_() % 1000);
    if (field.type == Type::boolean) value.integer = std::int64_t(random_() % 2);
    if (field.type == Type::real) value.real = double(random_() % 800) / 8;
    if (field.type == Type::text) value.bytes = text;
    if (field.type == Type::bytes) value.bytes = std::string_view("\xff\0\x01", random_() % 4);
    const bool is_null = field.type != Type::timestamp && long_text == 0 && random_() % 9 == 0;
    row.push_back(is_null ? Value{} : value);
  }
  return row;
}

std::string Story::id_text(const InputId& id) const {
  const std::string partition = id.partition == 0 ? "" : fmt::format(".{}", id.partition);
  return fmt::format("{}{}:{}", streams_[id.stream].name, partition, id.number);
}

}  // namespace hw::test
