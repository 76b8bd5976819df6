// embedded time MODE JOURNAL SQL RECIPE   what it costs to push rows that are already in memory
// embedded print MODE JOURNAL SQL RECIPE  the same work, printing the results instead
// embedded journal JOURNAL                the results that a journal holds
// embedded idle JOURNAL SQL RECIPE        resident memory while nothing arrives
// embedded latency SAMPLES [JOURNAL]      from a push to a subscriber on loopback
// embedded expiry SQL RECIPE              how long, in event time, announced inputs live
// embedded sizes SQL RECIPE               the largest state, and the whole output

#include "tests/bench/suite/programs/embedded.hpp"

#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <ctime>
#include <fstream>
#include <optional>

namespace hw::bench {

Table::Table(const Simulation& simulation) {
  const std::size_t rows = simulation.most_rows;
  columns_.resize(simulation.fields.size());
  // Nothing may grow by copying, or the copy's peak would hide the pipeline's.
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    Column& column = columns_[at];
    const Spelling spelling = simulation.fields[at].spelling;
    if (spelling == Spelling::name) {
      column.type = HEADWATER_TEXT;
      column.text.reserve(rows * (kNamePrefix.size() + 10));
      column.offsets.reserve(rows + 1);
      column.offsets.push_back(0);
    } else {
      column.type = spelling == Spelling::integer ? HEADWATER_BIGINT : HEADWATER_TIMESTAMP;
      column.numbers.reserve(rows);
      if (column.type == HEADWATER_TIMESTAMP) time_column_ = at;
    }
  }
  simulation.play([&](std::span<const std::int64_t> row) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      Column& column = columns_[at];
      if (column.type == HEADWATER_TEXT) {
        column.text.append(kNamePrefix).append(std::to_string(row[at]));
        column.offsets.push_back(static_cast<std::uint32_t>(column.text.size()));
      } else {
        column.numbers.push_back(at == time_column_ ? row[at] * kSecond : row[at]);
      }
      if (row[at] == kNull) {
        column.nulls.resize(rows);
        column.nulls[size_] = 1;
      }
    }
    ++size_;
  });
}

headwater_batch Table::slice(std::size_t first, std::size_t count) {
  slice_.clear();
  for (const Column& column : columns_) {
    const std::uint8_t* nulls = column.nulls.empty() ? nullptr : &column.nulls[first];
    if (column.type == HEADWATER_TEXT) {
      slice_.push_back({column.type, 0, column.text.data(), &column.offsets[first], nulls});
    } else {
      slice_.push_back({column.type, 0, &column.numbers[first], nullptr, nulls});
    }
  }
  return {std::min(count, size_ - first), slice_.size(), slice_.data(), nullptr};
}

std::int64_t memory_status(std::string_view label) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != label) {
  }
  std::int64_t kibibytes = 0;
  require(static_cast<bool>(status >> kibibytes), "cannot read /proc/self/status");
  return kibibytes * 1024;
}

namespace {

void put_cell(Printer& out, std::size_t column, headwater::Value value) {
  if (column > 0) out.put(',');
  if (value.type() == HEADWATER_TEXT) out.put(value.string());
  if (value.type() == HEADWATER_BIGINT) out.put_number(value.integer());
  if (value.type() == HEADWATER_TIMESTAMP) out.put_number(value->integer / kSecond);
}

void print_explained(Printer& out, const headwater::ExplanationView& why) {
  std::size_t column = 0;
  for (const headwater::Value value : why.result().values()) put_cell(out, column++, value);
  char separator = ';';
  for (const headwater::Row input : why.inputs()) {
    out.put(std::exchange(separator, ' '));
    out.put_number(static_cast<std::int64_t>(input->id.number));
  }
  out.end_line();
}

void pull_all(headwater::Pipeline& pipeline, bool explain, Printer* out) {
  while (const auto results = pipeline.pull()) {
    for (std::size_t row = 0; row < results->size(); ++row) {
      if (explain) {
        const headwater::Explanation why = pipeline.why(row);
        if (out != nullptr) print_explained(*out, why);
      } else if (out != nullptr) {
        for (std::size_t column = 0; column < results->view()->column_count; ++column) {
          put_cell(*out, column, results->at(row, column));
        }
        out->end_line();
      }
    }
  }
}

void push_table(Table& table, Arguments arguments, Printer* out) {
  constexpr std::size_t kBatchRows = 4096;
  const std::string& mode = arguments[0];
  headwater::Options options{{"provenance", mode}};
  std::optional<headwater::Feed> feed;
  if (mode == "forward") {
    feed.emplace().journal(arguments[1]);
    options.set("keep_results", "false");
  }
  headwater::Pipeline pipeline(arguments[2], options, feed ? &*feed : nullptr);
  const headwater::Source source = open_table(pipeline);
  for (std::size_t row = 0; row < table.size();) {
    row += pipeline.push_batch(source, table.slice(row, kBatchRows));
    pull_all(pipeline, mode == "backward", out);
  }
  pipeline.finish();
  pull_all(pipeline, mode == "backward", out);
  if (feed) feed->drain();
}

void time_pushes(Arguments arguments) {
  Table table(simulate(arguments.subspan(3)));
  const std::int64_t resident = memory_status("VmRSS:");
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  push_table(table, arguments, nullptr);
  const double cpu = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
  std::printf("{\"cpu\": %.6f, \"wall\": %.6f, \"peak\": %" PRId64 "}\n", cpu, wall.count(),
              memory_status("VmHWM:") - resident);
}

void print_results(Arguments arguments) {
  Table table(simulate(arguments.subspan(3)));
  Printer out;
  push_table(table, arguments, &out);
}

void print_journal(Arguments arguments) {
  auto reader = headwater::Reader::open(arguments[0]);
  Printer out;
  for (;;) {
    const headwater::Events events = reader.next(std::chrono::minutes(1));
    require(!events.empty(), "the journal has no end");
    for (const headwater::Event event : events) {
      require(event.kind() != HEADWATER_EVENT_GAP, "the journal has a gap");
      if (event.kind() == HEADWATER_EVENT_RESULT) print_explained(out, event.explanation());
      if (event.kind() == HEADWATER_EVENT_END) return;
    }
  }
}

void dispatch(Arguments arguments) {
  struct Command {
    std::string_view name;
    std::size_t least_arguments;
    void (*run)(Arguments);
  };
  for (const Command& command : std::initializer_list<Command>{{"time", 7, time_pushes},
                                                               {"print", 7, print_results},
                                                               {"journal", 1, print_journal},
                                                               {"idle", 6, probe_idle},
                                                               {"latency", 1, probe_latency},
                                                               {"expiry", 5, probe_expiry},
                                                               {"sizes", 5, probe_sizes}}) {
    if (arguments.size() > command.least_arguments && arguments[0] == command.name) {
      return command.run(arguments.subspan(1));
    }
  }
  throw std::invalid_argument("see embedded.cpp for the usage");
}

}  // namespace
}  // namespace hw::bench

int main(int argc, char** argv) { return hw::bench::run_program(argc, argv, hw::bench::dispatch); }
