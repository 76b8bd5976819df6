#include "bindings/cli/base/spelling.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <headwater/printer.hpp>

namespace hw::cli {
namespace {

using headwater::Value;

TEST(Spelling, CellsAreAsTheLibraryPrintsThem) {
  for (const Value value :
       {Value(), Value(true), Value(INT64_MIN), Value(3.0), Value(-HUGE_VAL), Value("é\"\n\x7F"),
        Value(headwater::Bytes{"\xFF"}), Value(headwater::Time(headwater::Duration(-1)))}) {
    const headwater_field column{headwater::text("a\"b"),
                                 value.is_null() ? HEADWATER_TEXT : value.type()};
    const headwater_stream table{headwater::text("t\""), &column, 1, HEADWATER_TABLE, -1};
    const headwater_row row{{&table, 42, 3}, HEADWATER_NO_TIME, &*value};
    std::string line = R"({"id":)";
    append_json_id(line, row.id);
    append_json_cells(line += R"(,"time":null,"row":)", table, row.values);
    EXPECT_EQ(line + "}\n", to_text(headwater::Row(row), {{"format", "jsonl"}}));
  }
}

}  // namespace
}  // namespace hw::cli
