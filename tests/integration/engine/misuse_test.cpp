#include <gtest/gtest.h>

#include "tests/support/query.hpp"

// Wrong calls return errors, and leave the pipeline as it was.
namespace headwater::test {
namespace {

constexpr std::string_view kSql =
    "CREATE TABLE t (ts TIMESTAMP, s TEXT, b BOOLEAN) WITH (event_time = 'ts'); SELECT s, b FROM t";

headwater_code code_of(headwater_error* error) {
  const headwater_code code = headwater_error_code(error);
  headwater_error_free(error);
  return code;
}

TEST(Misuse, NullArgumentsAreErrors) {
  Query query(kSql);
  const Source source = query.source();
  const headwater_results* results = nullptr;
  headwater_explanation* explanation = nullptr;
  headwater_pipeline* opened = query->get();
  std::int64_t value = 0;
  std::size_t count = 0;
  for (headwater_error* error : {
           headwater_pipeline_open(text(kSql), nullptr, nullptr, nullptr),
           headwater_pipeline_open({nullptr, 5}, nullptr, nullptr, &opened),
           headwater_pipeline_open_source(query->get(), text("t"), 1, nullptr),
           headwater_pipeline_push(nullptr, source, nullptr, nullptr),
           headwater_pipeline_push(query->get(), source, nullptr, nullptr),
           headwater_pipeline_push_row(query->get(), source, nullptr, 3),
           headwater_pipeline_push_malformed(nullptr, source, nullptr, {}),
           headwater_pipeline_advance(nullptr, source, 0),
           headwater_pipeline_idle(query->get(), 0),
           headwater_pipeline_close_source(query->get(), source + 1),
           headwater_pipeline_finish(nullptr),
           headwater_pipeline_poll(nullptr, nullptr),
           headwater_pipeline_set_clock(query->get(), INT64_MAX),
           headwater_pipeline_pull(nullptr, &results),
           headwater_pipeline_pull(query->get(), nullptr),
           headwater_pipeline_why(nullptr, 0, &explanation),
           headwater_pipeline_pull_rejections(query->get(), nullptr, &count),
           headwater_pipeline_stat(nullptr, text("t"), HEADWATER_ROWS_IN, &value),
           headwater_pipeline_stat(query->get(), text("t"), 999, &value),
           headwater_pipeline_oldest_input(query->get(), text("t"), nullptr, &value),
           headwater_pipeline_table_option(query->get(), text("t"), text("lateness"), nullptr),
           headwater_options_new(nullptr),
           headwater_options_set_integer(nullptr, text("a"), 1),
           headwater_options_add_function(nullptr, nullptr),
       }) {
    const std::string message(view(headwater_error_message(error)));
    EXPECT_EQ(code_of(error), HEADWATER_INVALID_ARGUMENT) << message;
  }
  EXPECT_EQ(opened, nullptr);
  EXPECT_EQ(headwater_pipeline_stream(nullptr, 0), nullptr);
  headwater_pipeline_free(nullptr);
  headwater_explanation_free(nullptr);
  query->push(source, {at(1), "a", true});
  EXPECT_EQ(query.explained(), Lines{"a,true <- t:1"});
}

TEST(Misuse, BatchesOfTheWrongShapeAreRefusedWhole) {
  Query query(kSql);
  const std::int64_t times[] = {1, 2};
  const std::uint32_t offsets[] = {0, 1, 2};
  const std::uint32_t backwards[] = {0, 2, 1};
  const std::uint8_t flags[] = {0, 1, 2};
  const auto push = [&](const std::function<void(headwater_batch&, headwater_column*)>& spoil) {
    headwater_column columns[] = {{HEADWATER_TIMESTAMP, 0, times, nullptr, nullptr},
                                  {HEADWATER_TEXT, 0, "xy", offsets, nullptr},
                                  {HEADWATER_BOOLEAN, 0, flags, nullptr, nullptr}};
    headwater_batch batch{2, 3, columns, nullptr};
    spoil(batch, columns);
    return code_of(headwater_pipeline_push(query->get(), query.source(), &batch, nullptr));
  };
  for (const headwater_code code : {
           push([](auto&batch, auto*) { batch.column_count = 2; }),
           push([](auto&batch, auto*) { batch.columns = nullptr; }),
           push([](auto&, auto*columns) { columns[0].type = HEADWATER_BIGINT; }),
           push([](auto&, auto*columns) { columns[0].type = 99; }),
           push([](auto&, auto*columns) { columns[0].reserved = 1; }),
           push([](auto&, auto*columns) { columns[0].values = nullptr; }),
           push([](auto&, auto*columns) { columns[1].offsets = nullptr; }),
           push([&](auto&, auto*columns) { columns[1].offsets = backwards; }),
           push([&](auto&, auto*columns) { columns[2].values = flags + 1; }),
           error_of([&] {
             query->push(query.source(), {at(1), 5, true});
           }).code(),
       }) {
    EXPECT_EQ(code, HEADWATER_INVALID_ARGUMENT);
  }
  EXPECT_EQ(push([](auto&, auto*) {}), 0U);
  EXPECT_EQ(query.explained(), (Lines{"x,false <- t:1", "y,true <- t:2"}));
}

TEST(Misuse, CallsOutOfOrderAreErrors) {
  Query query(kSql, {{"provenance", "off"}});
  query.push({at(1), "a", true});
  ASSERT_TRUE(query->pull());
  EXPECT_EQ(error_of([&] { query->why(0); }).code(), HEADWATER_OUT_OF_ORDER);
  EXPECT_EQ(error_of([&] { query->open_source("t"); }).code(), HEADWATER_OUT_OF_ORDER);
  EXPECT_EQ(error_of([&] { query->open_source("result"); }).code(), HEADWATER_NOT_FOUND);
  query->finish();
  EXPECT_EQ(error_of([&] { query.push({at(2), "b", true}); }).code(), HEADWATER_OUT_OF_ORDER);
  EXPECT_EQ(error_of([&] { query->open_source("t", 1); }).code(), HEADWATER_OUT_OF_ORDER);
  EXPECT_EQ(error_of([&] { query->finish(); }).code(), 0U);
}

TEST(Misuse, OptionsAreChecked) {
  const auto open = [](const Options& options) {
    return error_of([&] { Pipeline(kSql, options); }).code();
  };
  EXPECT_EQ(open({{"memory", "1MiB"}}), HEADWATER_UNKNOWN_OPTION);
  EXPECT_EQ(open({{"memory_limit", "lots"}}), HEADWATER_INVALID_OPTION);
  EXPECT_EQ(open({{"provenance", "forward"}}), HEADWATER_INVALID_OPTION);
}

TEST(Misuse, AFunctionThatMisbehavesRejectsItsRows) {
  headwater_pipeline* caller = nullptr;
  Options options;
  options.scalar("reenter", [&](bool b) {
    check(headwater_pipeline_finish(caller));
    return b;
  });
  options.function("silent", HEADWATER_SCALAR, {HEADWATER_BOOLEAN}, HEADWATER_BOOLEAN,
                   [](const headwater_batch&, ColumnBuilder&) {});
  options.scalar("garble", [](bool) { return std::string("\xff"); });
  for (const std::string name : {"reenter", "silent", "garble"}) {
    Query query(
        "CREATE TABLE t (ts TIMESTAMP, b BOOLEAN) WITH (event_time = 'ts');"
        "SELECT ts FROM t WHERE CASE WHEN b THEN " +
            name + "(b) IS NULL ELSE true END",
        options);
    caller = query->get();
    query.push(query.source(), {{at(1), true}, {at(2), false}});
    EXPECT_EQ(query.rejected(), Lines{"error t:1"}) << name;
    EXPECT_EQ(query.finish(), Lines{"2"}) << name;
  }
}

TEST(Misuse, AFunctionIsFinalizedOnceEvenIfItIsRefused) {
  int finalized = 0;
  headwater_function function{sizeof function,
                              text("f"),
                              HEADWATER_SCALAR,
                              HEADWATER_BIGINT,
                              nullptr,
                              0,
                              reinterpret_cast<std::uintptr_t>(&finalized),
                              [](std::uintptr_t, const headwater_batch*, headwater_call*) {},
                              [](std::uintptr_t context) { ++*reinterpret_cast<int*>(context); }};
  {
    const Options options;
    EXPECT_EQ(code_of(headwater_options_add_function(options.get(), &function)), 0U);
    EXPECT_NE(code_of(headwater_options_add_function(options.get(), &function)), 0U);
    EXPECT_NE(code_of(headwater_options_add_function(nullptr, &function)), 0U);
    EXPECT_EQ(finalized, 2);
  }
  EXPECT_EQ(finalized, 3);
}

}  // namespace
}  // namespace headwater::test
