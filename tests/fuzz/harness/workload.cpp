#include "tests/fuzz/harness/workload.hpp"

#include <fmt/core.h>

#include <limits>

namespace hw::fuzz {
namespace {

using namespace headwater;

constexpr int kRowsInStep = 3;
constexpr std::size_t kMostOutput = 2000;
constexpr std::size_t kMostExplained = 8;  // of one pull, as a row may lie in thousands of windows

// Ten seconds before the clocks go forward in Europe.
constexpr Time kStart{std::chrono::seconds(1'774'745'990)};

Value cell_of(headwater_type type, int row, bool is_event_time) {
  using Reals = std::numeric_limits<double>;
  constexpr std::int64_t kIntegers[] = {1, 0, 7, -1, INT64_MAX, 2, INT64_MIN};
  constexpr double kReals[] = {0.5, -3, 0, 2, Reals::max(), Reals::quiet_NaN(), -Reals::infinity()};
  constexpr std::string_view kTexts[] = {"a", "12", "a", "", "é%_ 😀", "a", "2026-01-31 12:00"};
  constexpr std::string_view kDecimals[] = {"1.5", "0", "-0.005", "7", "1e30", "-2", "x"};
  if (is_event_time) return kStart + std::chrono::seconds(row == 7 ? 0 : 2 * row - row % 3 * 2);
  if (row % 8 == 5) return {};
  if (type == HEADWATER_BOOLEAN) return row % 3 != 0;
  if (type == HEADWATER_BIGINT) return kIntegers[row % 7];
  if (type == HEADWATER_DOUBLE) return kReals[row % 7];
  if (type == HEADWATER_BYTEA) return Bytes{std::string_view("\0\xff", row % 3)};
  if (type == HEADWATER_TIMESTAMP) return kStart - std::chrono::hours(row * row * row * 3000);
  if (type == HEADWATER_DECIMAL) return Decimal{kDecimals[row % 7]};
  return kTexts[row % 7];
}

Options options_for(std::string_view provenance, std::string_view memory_limit) {
  Options options{{"provenance", provenance}, {"memory_limit", memory_limit}};
  options.scalar("half", [](std::int64_t number) { return number / 2; });
  options.aggregate("middle", [](const std::vector<std::int64_t>& all) {
    return all.empty() ? 0 : all[all.size() / 2];
  });
  return options;
}

}  // namespace

const Strings& stateful_queries() {
  static const Strings kQueries = lines_in("tests/fuzz/seeds", "stateful.sql");
  return kQueries;
}

Workload::Workload(std::string_view sql, std::string_view provenance, std::string_view memory_limit)
    : explains_(provenance != "off"),
      pipeline_(sql, options_for(provenance, memory_limit),
                provenance == "forward" ? &feed_ : nullptr) {
  pipeline_.set_clock(kStart + std::chrono::hours(1));
}

Source Workload::source(std::string_view table, std::uint32_t partition) {
  Source& source = sources_[{table, partition}];
  if (source == 0) source = pipeline_.open_source(table, partition);
  return source;
}

void Workload::push(int first_step, int end_step) {
  std::vector<Stream> tables;
  for (const Stream stream : pipeline_.streams()) {
    if (stream->kind != HEADWATER_TABLE) continue;
    if (stream->time_column >= 0) {
      for (const std::uint32_t partition : {0, 1}) source(stream.name(), partition);
      tables.push_back(stream);
    } else if (first_step == 0) {
      push_rows(stream, source(stream.name(), 0), 0);
      pipeline_.close_source(source(stream.name(), 0));
    }
  }
  for (int step = first_step; step < end_step; ++step) {
    pull();
    for (const Stream table : tables) push_rows(table, source(table.name(), step % 2), step);
  }
}

void Workload::push_rows(Stream table, Source source, int step) {
  std::vector<ColumnBuilder> builders;
  std::vector<headwater_column> columns;
  builders.reserve(table->column_count);
  for (const headwater_field& field : table.columns()) {
    const std::string option = std::string(view(field.name)) + ".generated";
    if (pipeline_.table_option(table.name(), option) == "true") continue;
    const bool is_event_time = &field - table->columns == table->time_column;
    ColumnBuilder& builder = builders.emplace_back(field.type);
    for (int row = 0; row < kRowsInStep; ++row) {
      builder.add(cell_of(field.type, step * kRowsInStep + row, is_event_time));
    }
    columns.push_back(builder.column());
  }
  const headwater_batch batch{kRowsInStep, columns.size(), columns.data()};
  check(headwater_pipeline_push(pipeline_.get(), source, &batch, nullptr));
  if (step == 2) pipeline_.push_malformed(source, "unreadable");
}

void Workload::finish() {
  pipeline_.finish();
  pull();
}

void Workload::pull() {
  while (const auto results = pipeline_.pull()) {
    for (std::size_t row = 0; row < results->size(); ++row) {
      if (output_.size() > kMostOutput) throw Error(HEADWATER_LIMIT, "too many results");
      std::string& line = output_.emplace_back(to_string(results->id(row)));
      for (std::size_t column = 0; column < results->view()->column_count; ++column) {
        line.append(1, '|').append(show(*results->at(row, column)));
      }
      if (explains_ && row < kMostExplained) show(*pipeline_.why(row));
    }
  }
  for (const headwater_rejection& rejection : pipeline_.pull_rejections()) {
    for (const headwater_id& id : std::span(rejection.inputs, rejection.input_count)) to_string(id);
    require_utf8(view(rejection.message));
    output_.push_back(fmt::format("{} {} {}", view(rejection.stream->name), rejection.reason,
                                  view(rejection.message)));
  }
  if (audience_ && audience_->listen() != 0) has_bad_feed_ = true;
}

}  // namespace hw::fuzz
