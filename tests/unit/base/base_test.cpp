#include <gtest/gtest.h>

#include "runtime/base/error.hpp"
#include "runtime/base/options.hpp"
#include "runtime/base/text.hpp"
#include "runtime/columns/column.hpp"

namespace hw {
namespace {

template <class Action>
std::optional<Code> code_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

TEST(Durations, NeedAUnitOfFixedLength) {
  EXPECT_EQ(parse_duration("10 seconds"), 10 * kSecond);
  EXPECT_EQ(parse_duration(" 1 Day 1.5h"), kDay + 90 * kMinute);
  EXPECT_EQ(parse_duration("-50ms"), -50 * kMillisecond);
  for (const char* bad : {"", "10", "1 month", "seconds", "1 s x", "nan s", "999999 days"}) {
    EXPECT_EQ(parse_duration(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(format_duration(90 * kMinute), "90 minutes");
  EXPECT_EQ(format_duration(kDay), "1 day");
}

TEST(Times, WorkBefore1970) {
  EXPECT_EQ(floor_to(-1, 10), -10);
  EXPECT_EQ(format_time(-1), "1969-12-31T23:59:59.999999Z");
  EXPECT_EQ(format_time(kEarliestTime), "0001-01-01T00:00:00Z");
}

TEST(Options, TellUnknownNamesFromBadValues) {
  Options options;
  options.set("size", "1.5 KiB");
  options.set("wait", std::int64_t{-1});
  EXPECT_EQ(options.bytes("size", 0), 1536);
  EXPECT_EQ(options.count("absent", 7), 7);
  EXPECT_EQ(code_of([&] { options.duration("wait", 0); }), Code::invalid_option);
  EXPECT_EQ(code_of([&] { options.flag("size", false); }), Code::invalid_option);
  EXPECT_EQ(code_of([&] { options.allow_only({"size"}); }), Code::unknown_option);
}

TEST(Options, NeedAUnitForEveryDurationButZero) {
  Options options;
  options.set("never", "0");
  options.set("wait", "10");
  EXPECT_EQ(options.duration("never", kSecond), 0);
  EXPECT_EQ(code_of([&] { options.duration("wait", 0); }), Code::invalid_option);
}

TEST(Text, RefusesBrokenUtf8) {
  EXPECT_TRUE(is_utf8("Zoë"));
  EXPECT_FALSE(is_utf8("Zo\xeb"));
  EXPECT_FALSE(is_utf8("\xed\xa0\x80"));
}

TEST(Columns, GatherCellsAndNulls) {
  Column source(Type::text);
  source.append({.type = Type::text, .bytes = "a"});
  source.append({});
  source.append({.type = Type::text, .bytes = "ccc"});
  Column copy(Type::text);
  const std::uint32_t rows[] = {2, 1, 0};
  copy.append(source.view(), rows);
  EXPECT_EQ(copy.view().value(0).bytes, "ccc");
  EXPECT_TRUE(copy.view().is_null(1));
  EXPECT_EQ(copy.view().from(2).value(0).bytes, "a");
}

}  // namespace
}  // namespace hw
