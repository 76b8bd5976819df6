// How a printer spells cells, and lays explanations out.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <headwater.hpp>

namespace headwater {
namespace {

constexpr headwater_field kColumn{text("v"), HEADWATER_BIGINT};
constexpr headwater_stream kTable{text("t"), &kColumn, 1, HEADWATER_TABLE, -1};
constexpr headwater_stream kView{text("w"), &kColumn, 1, HEADWATER_OUTPUT, -1};
constexpr headwater_value kSeven{.type = HEADWATER_BIGINT, .integer = 7};

Options in_format(std::string_view format) { return {{"format", format}}; }

// The line of a row whose only cell is `value`.
std::string line_of(std::string_view format, Value value) {
  const headwater_field column{text("v"), value.is_null() ? HEADWATER_TEXT : value.type()};
  const headwater_stream view{text("w"), &column, 1, HEADWATER_OUTPUT, -1};
  const headwater_row row{{&view, 1}, HEADWATER_NO_TIME, &*value};
  return to_text(Row(row), in_format(format));
}

std::string json_of(Value value) {
  const std::string line = line_of("jsonl", value);
  const std::size_t start = line.find(R"("v":)") + 4;
  return line.substr(start, line.size() - start - 3);
}

// A result over steps and inputs, which the test links up.
class Graph {
 public:
  Graph(std::size_t steps, std::size_t inputs) : steps_(steps), rows_(1 + steps + inputs) {
    parents_.resize(rows_.size());
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      const bool is_input = at > steps;
      rows_[at] = {
          {is_input ? &kTable : &kView, is_input ? at - steps : std::max<std::size_t>(at, 1)},
          HEADWATER_NO_TIME,
          &kSeven};
    }
  }

  // Row 0 is the result; then come the steps, and then the inputs.
  void link(std::size_t child, std::size_t parent) {
    parents_[child].push_back(&rows_[parent]);
    rows_[child].parents = parents_[child].data();
    rows_[child].parent_count = parents_[child].size();
  }

  std::string print(const Options& options) const {
    const headwater_explanation why{rows_.data(), rows_.data() + 1, steps_,
                                    rows_.data() + 1 + steps_, rows_.size() - 1 - steps_};
    return to_text(ExplanationView(why), options);
  }

 private:
  std::size_t steps_;
  std::vector<headwater_row> rows_;
  std::vector<std::vector<const headwater_row*>> parents_;
};

std::size_t count_lines(const std::string& lines) {
  return std::count(lines.begin(), lines.end(), '\n');
}

Graph diamond() {
  Graph graph(2, 1);
  graph.link(0, 1);
  graph.link(0, 2);
  graph.link(1, 2);
  graph.link(2, 3);
  return graph;
}

TEST(Json, SpellsEveryType) {
  EXPECT_EQ(json_of({}), "null");
  EXPECT_EQ(json_of(true), "true");
  EXPECT_EQ(json_of(INT64_MIN), "-9223372036854775808");
  EXPECT_EQ(json_of(3.0), "3.0");
  EXPECT_EQ(json_of(-0.0), "-0.0");
  EXPECT_EQ(json_of(std::nan("")), R"("NaN")");
  EXPECT_EQ(json_of(-HUGE_VAL), R"("-Infinity")");
  EXPECT_EQ(json_of(headwater::Bytes{{"\0\xFF", 2}}), R"("\\x00ff")");
  EXPECT_EQ(json_of("é £!\"\\\n\x1B\x7F\u009B"), R"("é £!\"\\\n\u001b\u007f\u009b")");
  EXPECT_EQ(json_of(headwater::Time(headwater::Duration(-1))), R"("1969-12-31T23:59:59.999999Z")");
}

TEST(Json, DoublesRoundTrip) {
  std::uint64_t bits = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto value = std::bit_cast<double>(bits += 0x9E3779B97F4A7C15);
    if (!std::isfinite(value)) continue;
    ASSERT_EQ(std::strtod(json_of(value).c_str(), nullptr), value);
  }
}

TEST(Json, StepsHaveIdsOfTheirOwn) {
  EXPECT_EQ(diamond().print(in_format("jsonl")),
            R"({"id":"w:1","time":null,"row":{"v":7},)"
            R"("inputs":[{"id":"t:1","time":null,"row":{"v":7}}],"parents":["w#1","w#2"],"steps":[)"
            R"({"id":"w#1","view":"w","time":null,"row":{"v":7},"parents":["w#2"]},)"
            R"({"id":"w#2","view":"w","time":null,"row":{"v":7},"parents":["t:1"]}]})"
            "\n");
}

TEST(Json, IntegersOfEveryLength) {
  for (std::int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
    for (const std::int64_t value : {power - 1, power, power + 1, power * 10 / 7, -power}) {
      ASSERT_EQ(json_of(value), std::to_string(value));
    }
  }
  for (std::int64_t value = 0; value < 100'000'000; value += 9'973) {
    ASSERT_EQ(json_of(value), std::to_string(value));
  }
}

TEST(Times, OutsideTheUsualYearsStillPrint) {
  EXPECT_EQ(json_of(Time(Duration(253'402'300'800'000'000))), R"("10000-01-01T00:00:00Z")");
  EXPECT_EQ(json_of(Time::max()), R"("294247-01-10T04:00:54.775807Z")");
  EXPECT_EQ(json_of(Time::min()), R"("-290308-12-21T19:59:05.224192Z")");
}

TEST(Text, ShowsASharedStepOnce) {
  EXPECT_EQ(diamond().print({}), R"(w:1  v=7
  from 1 input, by 2 steps
  ├─ w#1  v=7
  │  └─ w#2  v=7
  │     └─ t:1  v=7
  └─ w#2  (shown above)

)");
}

TEST(Text, ShortensLongListsWithACount) {
  Graph graph(0, 1000);
  for (std::size_t input = 1; input <= 1000; ++input) graph.link(0, input);
  const std::string shortened = graph.print({});
  EXPECT_NE(shortened.find("t:24  v=7\n  └─ … 976 more\n"), std::string::npos) << shortened;
  EXPECT_EQ(count_lines(graph.print(Options().set("all", true))), 1003U);
}

TEST(Text, SurvivesGreatDepth) {
  constexpr std::size_t kDepth = 100'000;
  Graph graph(kDepth, 1);
  for (std::size_t step = 0; step <= kDepth; ++step) graph.link(step, step + 1);
  EXPECT_LT(count_lines(graph.print({})), 300U);
  EXPECT_TRUE(graph.print(Options().set("all", true)).ends_with("[depth 100001] └─ t:1  v=7\n\n"));
}

std::string print_cell(std::string_view format, Value value) {
  const std::string lines = line_of(format, value);
  const std::size_t start = format == "csv" ? lines.find(",,") + 2 : lines.find('=') + 1;
  return lines.substr(start, lines.size() - start - 1);
}

TEST(Text, EscapesWhatCouldFoolATerminal) {
  EXPECT_EQ(print_cell("text", "é\x1B[2J\r\n\u009B\u202E\"\xFF"),
            R"("é\x1b[2J\r\n\u009b\u202e\"\xff")");
}

TEST(CsvOutput, KeepsTextFromBecomingAFormula) {
  EXPECT_EQ(print_cell("csv", "=1+1"), "'=1+1");
  EXPECT_EQ(print_cell("csv", " @x"), "' @x");
  EXPECT_EQ(print_cell("csv", "\t-2"), "\"'\t-2\"");
  EXPECT_EQ(print_cell("csv", "a;=b\"c"), "\"a;=b\"\"c\"");
  EXPECT_EQ(print_cell("csv", -2), "-2");
  EXPECT_EQ(print_cell("csv", ""), "\"\"");
  EXPECT_EQ(print_cell("csv", {}), "");
}

TEST(Printer, RefusesAParentFromElsewhere) {
  const headwater_row stranger{{&kTable, 1}, HEADWATER_NO_TIME, &kSeven};
  const headwater_row* parent = &stranger;
  const headwater_row result{{&kView, 1}, HEADWATER_NO_TIME, &kSeven, &parent, 1};
  const headwater_explanation why{&result};
  EXPECT_THROW(to_json(why), Error);
}

}  // namespace
}  // namespace headwater
