#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <headwater.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace tracker_test {

using namespace headwater;
using Strings = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline Time at(std::int64_t seconds) { return Time(std::chrono::seconds(seconds)); }

inline std::size_t from_environment(const char* name, std::size_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

template <class List>
Strings ids(const List& rows) {
  Strings all;
  for (const Row row : rows) all.push_back(row.id());
  return all;
}

template <class Call>
void expect_error(headwater_code code, std::string_view words, const Call& call) {
  try {
    call();
    ADD_FAILURE() << "no error, where one should say: " << words;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_THAT(error.what(), HasSubstr(words));
  }
}

// A tracker with a table, a view and an output.
struct Meters : Tracker {
  explicit Meters(const Options& options = {}, Feed* feed = nullptr, std::uint32_t partition = 0)
      : Tracker(options, feed),
        readings(table("readings", {{"ts", HEADWATER_TIMESTAMP}, {"wh", HEADWATER_BIGINT}}, "ts",
                       partition)) {}

  Handle read(std::int64_t seconds, std::int64_t wh = 0) {
    return input(readings, {at(seconds), wh});
  }
  Handle total(std::int64_t wh, Handles parents) { return derive(totals, at(0), {wh}, parents); }
  Handle alert(std::int64_t seconds, Handles parents) {
    return emit(alerts, at(seconds), {}, parents).handle;
  }

  Source readings;
  Source totals = view("totals", {{"wh", HEADWATER_BIGINT}});
  Source alerts = output("alerts", {});
};

// A feed and its reader, which itself refuses an edge to an input that is not live.
struct Watched {
  // What has come since the last call, such as "input readings:1". Streams are left out.
  Strings news() {
    Strings lines;
    for (Events events = reader.next({}); !events.empty(); events = reader.next({})) {
      for (const Event event : events) describe(event, lines);
    }
    return lines;
  }

  static void describe(const Event& event, Strings& lines) {
    if (event.kind() == HEADWATER_EVENT_INPUTS || event.kind() == HEADWATER_EVENT_EXPIRED) {
      const char* verb = event.kind() == HEADWATER_EVENT_INPUTS ? "input " : "expired ";
      for (const Row row : event.rows()) lines.push_back(verb + row.id());
    } else if (event.kind() == HEADWATER_EVENT_RESULT) {
      lines.push_back(event.explanation().result().id() + " from");
      for (const Row input : event.explanation().inputs()) lines.back() += " " + input.id();
    } else if (event.kind() == HEADWATER_EVENT_WATERMARK) {
      lines.push_back("watermark " + std::to_string(event->time / 1'000'000));
    } else if (event.kind() != HEADWATER_EVENT_STREAM) {
      lines.emplace_back(event.kind() == HEADWATER_EVENT_END ? "end" : "unexpected");
    }
  }

  // Reads a whole feed, in which each input must come and expire once. Returns how many there are
  // of each kind of event.
  std::map<std::string, std::size_t> tally() {
    const Strings lines = news();
    EXPECT_EQ(std::set(lines.begin(), lines.end()).size(), lines.size());
    EXPECT_TRUE(!lines.empty() && lines.back() == "end");
    std::map<std::string, std::size_t> counts;
    for (const std::string& line : lines) ++counts[line.substr(0, line.find_first_of(" :"))];
    EXPECT_EQ(counts["input"], counts["expired"]);
    return counts;
  }

  Feed feed;
  Reader reader = Reader::attach(feed);
};

}  // namespace tracker_test
