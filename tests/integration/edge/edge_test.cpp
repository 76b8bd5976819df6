// The shared library of a build without SQL and ZeroMQ: what it still does, and how it refuses.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cctype>
#include <cstdlib>
#include <fstream>
#include <headwater.hpp>
#include <set>
#include <string>

#include "tests/support/scratch.hpp"

namespace headwater::test {
namespace {

template <class Call>
void expect_lack_of(std::string_view feature, const Call& call) {
  try {
    call();
    ADD_FAILURE() << "it worked without " << feature;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), HEADWATER_UNSUPPORTED);
    EXPECT_EQ(error.what(), "this build of Headwater has no " + std::string(feature));
  }
}

// The names of ours that an opening parenthesis follows.
std::set<std::string> functions_in(std::istream& header) {
  std::set<std::string> names;
  std::string word;
  for (char letter = 0; header.get(letter);) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
      word += letter;
      continue;
    }
    if (letter == '(' && word.starts_with("headwater_")) names.insert(word);
    word.clear();
  }
  return names;
}

TEST(Edge, HasEveryFunctionOfTheHeader) {
  const char* path = std::getenv("HEADWATER_HEADER");
  ASSERT_NE(path, nullptr);
  std::ifstream header(path);
  const std::set<std::string> names = functions_in(header);
  ASSERT_TRUE(names.contains("headwater_pipeline_open"));
  for (const std::string& name : names) {
    EXPECT_NE(::dlsym(RTLD_DEFAULT, name.c_str()), nullptr) << name;
  }
}

TEST(Edge, RefusesSql) {
  expect_lack_of("SQL", [] { const Pipeline pipeline("SELECT 1"); });
}

TEST(Edge, RefusesSockets) {
  const Scratch scratch;
  const std::string endpoint = "ipc://" + scratch.path() + "/feed";
  expect_lack_of("ZeroMQ", [&] { Feed().serve(endpoint); });
  expect_lack_of("ZeroMQ", [&] { Feed().publish(endpoint); });
  expect_lack_of("ZeroMQ", [&] { Reader::open(endpoint); });
  expect_lack_of("ZeroMQ", [&] { Reader::open(endpoint, Options().set("published", true)); });
  expect_lack_of("ZeroMQ", [] { keygen(); });
}

TEST(Edge, ExplainsFromAJournalAfterARefusal) {
  const Scratch scratch;
  {
    Feed feed;
    expect_lack_of("ZeroMQ", [&] { feed.serve("ipc://" + scratch.path() + "/feed"); });
    feed.journal(scratch.path());
    Tracker tracker({}, &feed);
    const Source readings = tracker.table("readings", {{"ts", HEADWATER_TIMESTAMP}}, "ts");
    const Source alerts = tracker.output("alerts", {});
    const Time now{};
    tracker.input(readings, {now});
    tracker.emit(alerts, now, {}, {tracker.input(readings, {now})});
    tracker.finish();
    ASSERT_TRUE(feed.drain());
  }
  const Explanation why = Journal(scratch.path()).why("alerts:1");
  ASSERT_EQ(why.inputs().size(), 1U);
  EXPECT_EQ(why.inputs()[0].id(), "readings:2");
}

}  // namespace
}  // namespace headwater::test
