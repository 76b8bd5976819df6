// What a Value and an option make of the edges of C++'s types.

#include <gtest/gtest.h>

#include <headwater.hpp>

namespace headwater {
namespace {

TEST(Value, ANullPointerIsNull) {
  Pipeline pipeline(
      "CREATE TABLE t (ts TIMESTAMP, a TEXT, b BIGINT) WITH (event_time = 'ts');"
      "SELECT a, b FROM t");
  const char* missing = nullptr;
  pipeline.push(pipeline.open_source("t"), {Time(), missing, nullptr});
  const Results results = pipeline.pull().value();
  EXPECT_TRUE(results.at(0, "a").is_null());
  EXPECT_TRUE(results.at(0, "b").is_null());
  EXPECT_TRUE(Value(std::optional<const char*>(missing)).is_null());
  EXPECT_TRUE(Value(static_cast<char*>(nullptr)).is_null());
}

TEST(Value, AnIntegerNeverWrapsAround) {
  EXPECT_EQ(Value(std::uint64_t{INT64_MAX}).integer(), INT64_MAX);
  EXPECT_EQ(Value(UINT32_MAX).integer(), UINT32_MAX);
  EXPECT_THROW(Value(std::uint64_t{INT64_MAX} + 1), Error);
  EXPECT_THROW(Value(UINT64_MAX).is_null(), Error);
  EXPECT_THROW(Value(std::optional(ULLONG_MAX)).is_null(), Error);
}

TEST(Value, ATimeNeverWrapsAround) {
  using namespace std::chrono;
  EXPECT_EQ(Value(sys_days(days(1))).time(), Time(hours(24)));
  EXPECT_EQ(Value(sys_time<nanoseconds>(nanoseconds(-1))).time(), Time(microseconds(-1)));
  EXPECT_EQ(Value(Time::max()).time(), Time::max());
  EXPECT_THROW(Value(sys_seconds::max()).is_null(), Error);
  EXPECT_THROW(Value(sys_days::min()).is_null(), Error);
}

TEST(Options, RefuseWhatTheyCannotHold) {
  const char* missing = nullptr;
  EXPECT_THROW(Options().set("run", missing), Error);
  EXPECT_THROW(Options().set("sequence", UINT64_MAX), Error);
}

}  // namespace
}  // namespace headwater
