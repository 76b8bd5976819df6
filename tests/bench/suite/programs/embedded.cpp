// embedded journal JOURNAL                the results that a journal holds
// embedded idle JOURNAL SQL RECIPE        resident memory while nothing arrives
// embedded latency SAMPLES [JOURNAL]      from a push to a subscriber on loopback
// embedded expiry SQL RECIPE              how long, in event time, announced inputs live
// embedded sizes SQL RECIPE               the largest state, and the whole output

#include "tests/bench/suite/programs/embedded.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>

namespace hw::bench {

Table::Table(const Simulation& simulation) : columns_(simulation.fields.size()) {
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const Spelling spelling = simulation.fields[at].spelling;
    require(spelling != Spelling::name, "a table in memory holds only numbers");
    if (spelling != Spelling::integer) time_column_ = at;
    columns_[at].reserve(simulation.most_rows);
  }
  simulation.play([&](std::span<const std::int64_t> row) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      columns_[at].push_back(at == time_column_ ? row[at] * kSecond : row[at]);
    }
  });
}

headwater_batch Table::slice(std::size_t first, std::size_t count) {
  slice_.clear();
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const headwater_type type = at == time_column_ ? HEADWATER_TIMESTAMP : HEADWATER_BIGINT;
    slice_.push_back({type, 0, &columns_[at][first], nullptr, nullptr});
  }
  return {std::min(count, size() - first), slice_.size(), slice_.data(), nullptr};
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
  for (const Command& command : std::initializer_list<Command>{{"journal", 1, print_journal},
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
