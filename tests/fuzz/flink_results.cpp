// A batch of results from a Flink job. Whatever the collector makes of it is a sound feed.

#include "bindings/flink/collector/job_run.hpp"
#include "tests/fuzz/harness/show.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace hw::fuzz {
namespace {

constexpr std::uint32_t kTable = 1;
constexpr std::uint32_t kView = 2;
constexpr std::uint32_t kOutput = 3;

template <class Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string node(std::uint32_t tag, const std::string& body) {
  return bytes_of(static_cast<std::uint32_t>(body.size()) << 3 | tag) + body;
}

// No NULLs, the integer 2, and the text "k".
std::string cells() { return {"\0\4\1k", 4}; }

std::string input(char number) {
  return node(1, bytes_of(kTable) + bytes_of(std::int64_t{1000}) + '\0' + number + cells());
}

std::string step(std::uint32_t stream, const std::string& parents) {
  return node(2, bytes_of(std::uint32_t{1}) + bytes_of(stream) + bytes_of(INT64_MIN) +
                     bytes_of(std::uint64_t{stream}) +
                     bytes_of(static_cast<std::uint32_t>(cells().size())) + cells() + parents);
}

}  // namespace

Strings seeds() {
  const std::string group = node(4, bytes_of(std::uint32_t{2}) + input(1) + input(2));
  const std::string caveat = node(3, "\2\1o\1r");
  return {step(kOutput, input(1)) + step(kOutput, input(1) + caveat),
          step(kOutput, step(kView, group) + input(3))};
}

void run(std::string_view input) {
  flink::JobStreams streams;
  flink::Hello hello;
  const std::vector<headwater_type> types{HEADWATER_BIGINT, HEADWATER_TEXT};
  hello.streams = {{kTable, {"t", HEADWATER_TABLE, {"n", "k"}, types}},
                   {kView, {"v", HEADWATER_VIEW, {"n", "k"}, types}},
                   {kOutput, {"o", HEADWATER_OUTPUT, {"n", "k"}, types}}};
  for (const auto& [id, stream] : hello.streams) streams.add(id, stream);
  flink::JobRun job(streams);
  Audience audience(headwater::Reader::attach(job.feed()));
  job.begin(hello);
  job.add({.round = 1, .output = kOutput, .results = std::string(input)}, 1);
  job.end_round({}, 2, true);
  job.add({.round = 2, .output = kOutput, .results = std::string(input)}, 2);
  job.mark_ended();
  job.finish();
  require(audience.listen() == 0, "a job's results make a sound feed");
}

}  // namespace hw::fuzz
