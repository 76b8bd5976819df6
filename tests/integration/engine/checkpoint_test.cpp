#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>

#include "tests/support/checkout.hpp"
#include "tests/support/query.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/setting.hpp"

namespace headwater::test {
namespace {

using ::testing::AllOf;
using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

constexpr std::string_view kSums = R"(
  CREATE TABLE t (ts TIMESTAMP, n BIGINT) WITH (event_time = 'ts');
  CREATE VIEW sums AS SELECT sum(n) FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY window_start)";

// One process's part in a run that has a journal.
struct Life {
  explicit Life(const Scratch& journal, std::string_view checkpoint = {},
                std::string_view sql = kSums, const Options& journal_options = {},
                const Options& options = {})
      : pipeline(sql, options, &feed) {
    if (!checkpoint.empty()) pipeline.restore(checkpoint);
    feed.journal(journal.path(), journal_options);
    source = pipeline.open_source("t");
  }

  void push(std::initializer_list<int> seconds) {
    for (const int second : seconds) pipeline.push(source, {at(second), second});
  }
  std::string save() { return std::string(pipeline.save().value().bytes()); }

  Feed feed;
  Pipeline pipeline;
  Source source;
};

std::string line_of(Event event) {
  const auto bound = [](std::int64_t time) {
    return time == HEADWATER_NO_TIME ? "?" : show(Time(Duration(time)));
  };
  switch (event.kind()) {
    case HEADWATER_EVENT_RESULT:
      return event.explanation().result().id() + " " + show(event.explanation());
    case HEADWATER_EVENT_MISSING:
      return fmt::format("missing {} to {}", bound(event->time), bound(event->end_time));
    case HEADWATER_EVENT_PREDECESSOR:
      return fmt::format("after {}", view(event->predecessor));
    case HEADWATER_EVENT_SNAPSHOT:
      return "snapshot";
    case HEADWATER_EVENT_GAP:
      return "gap";
    default:
      return event.kind() == HEADWATER_EVENT_END ? "end" : "";
  }
}

// Up to the line `last`.
Lines read(Reader& reader, std::string_view last = "end") {
  Lines lines;
  while (std::ranges::count(lines, last) == 0) {
    const Events events = reader.next(std::chrono::minutes(1));
    if (events.empty()) break;
    for (const Event event : events) lines.push_back(line_of(event));
    std::erase(lines, "");
  }
  return lines;
}

Lines read(const Scratch& journal, const Options& options = {}) {
  Reader reader = Reader::open(journal.path(), options);
  return read(reader);
}

std::string run_of(const Scratch& journal) {
  return journal.files(".segment").rbegin()->first.substr(11, 32);
}

// Leaves a journal that has gone two windows past the checkpoint.
std::string start(const Scratch& journal) {
  Life life(journal);
  life.push({1, 2});
  std::string checkpoint = life.save();
  life.push({11, 21});
  return checkpoint;
}

Lines whole_run() {
  return {"sums:1 3 <- t:1 t:2", "sums:2 11 <- t:3", "sums:3 43 <- t:4 t:5", "end"};
}

TEST(Checkpoint, KeepsWhatWasNotPulled) {
  Query first(kSums);
  for (const int second : {1, 11, 2}) first.push({at(second), second});
  const Checkpoint checkpoint = first->save(std::string_view("a\0b", 3)).value();
  Query second(kSums);
  EXPECT_EQ(second->restore(checkpoint.bytes()), std::string_view("a\0b", 3));
  EXPECT_THAT(second.explained(), ElementsAre("1 <- t:1"));
  EXPECT_THAT(second.rejected(), ElementsAre("late t:3"));
  second.push({at(12), 12});
  second->finish();
  EXPECT_THAT(second.explained(), ElementsAre("23 <- t:2 t:4"));
}

TEST(Checkpoint, FitsOnlyANewPipelineWithItsQueryAndMode) {
  Query first(kSums);
  first.push({at(1), 1});
  const Checkpoint checkpoint = first->save().value();
  const auto refusal = [&](Query query) {
    return std::string(error_of([&] { query->restore(checkpoint.bytes()); }).what());
  };
  EXPECT_THAT(refusal(Query(std::string(kSums) + " HAVING count(*) > 1")), HasSubstr("changed"));
  EXPECT_THAT(refusal(Query(kSums, {{"provenance", "off"}})), HasSubstr("provenance backward"));
  EXPECT_THAT(refusal(std::move(first)), HasSubstr("is new"));
}

TEST(Checkpoint, IsRefusedWithAnyByteFlippedOrCutOff) {
  Query first(kSums);
  for (const int second : {1, 11}) first.push({at(second), second});
  const std::string whole(first->save("here").value().bytes());
  Query second(kSums);
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string flipped = whole;
    flipped[place] ^= 0x10;
    for (const std::string& bytes : {flipped, whole.substr(0, place)}) {
      EXPECT_THAT(error_of([&] { second->restore(bytes); }).what(), HasSubstr("damaged")) << place;
    }
  }
  EXPECT_EQ(second->restore(whole), "here");
}

std::string word(std::int64_t number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

class Forged : public testing::Test {
 protected:
  static constexpr headwater_code kCorrupt = HEADWATER_CORRUPT;
  static constexpr std::string_view kSql = R"(
    CREATE TABLE t (ts TIMESTAMP, k TEXT, n BIGINT) WITH (event_time = 'ts');
    SELECT length(max(k)) AS size, count(*), sum(n), avg(n), max(ts) + INTERVAL '1 day' AS next
    FROM TUMBLE(t, ts, INTERVAL '10 seconds') GROUP BY k, window_start)";

  // With kSql, window 77 is closed, and the next has 3 rows.
  void save(std::string_view sql = kSql) {
    sql_ = sql;
    Query query(sql_);
    for (const int second : {771, 781, 782, 783}) query.push({at(second), "é", INT64_MAX});
    if (sql == kSql) query.results();
    checkpoint_ = query->save().value().bytes();
  }

  // With each occurrence of `old` replaced in turn and the checksum mended, what comes of going on.
  std::vector<headwater_code> outcomes(std::string_view old, std::string_view forged) const {
    std::vector<headwater_code> codes;
    for (std::size_t place = 23; (place = checkpoint_.find(old, place + 1)) != std::string::npos;) {
      std::string bytes = std::string(checkpoint_).replace(place, old.size(), forged);
      bytes.replace(16, 8, word(XXH3_64bits(&bytes[24], bytes.size() - 24)));
      codes.push_back(error_of([&] {
                        Query query(sql_);
                        query->restore(bytes);
                        query.push({at(784), "é", INT64_MAX});
                        query->finish();
                        query.explained();
                      }).code());
    }
    return codes;
  }

 private:
  std::string sql_;
  std::string checkpoint_;
};

TEST_F(Forged, TextTimesAndWindowsAreChecked) {
  save();
  EXPECT_THAT(outcomes("é", "è"), AllOf(Contains(0U), Each(0U)));
  EXPECT_THAT(outcomes("é", "a\xf0"), AllOf(Contains(kCorrupt), Each(kCorrupt)));
  EXPECT_THAT(outcomes(word(77), word(INT64_MAX / 8)), ElementsAre(kCorrupt));
  // All but the time at which max(ts) came, which is only ever compared.
  const auto codes = outcomes(word(783'000'000), word(INT64_MAX - 1));
  EXPECT_EQ(std::ranges::count(codes, kCorrupt), codes.size() - 1);
}

// The sanitizers would see one overflow.
TEST_F(Forged, CountsMayStartAnywhere) {
  save();
  EXPECT_THAT(outcomes(word(3), word(INT64_MAX)), AllOf(Contains(0U), Each(AnyOf(0U, kCorrupt))));
}

TEST_F(Forged, EveryStepHasAParent) {
  save(R"(CREATE TABLE t (ts TIMESTAMP, k TEXT, n BIGINT) WITH (event_time = 'ts');
    SELECT lag(n) OVER (ORDER BY ts) FROM t)");
  // The start of the array that says how many each of the four steps has.
  const auto counts = [](std::int64_t first, std::int64_t second) {
    return word(16) + word(first + (second << 32));
  };
  EXPECT_THAT(outcomes(counts(1, 2), counts(0, 3)), ElementsAre(kCorrupt));
}

TEST(Resuming, RepeatsNothingAndSavesOnlyOnceItHasCaughtUp) {
  const Scratch journal;
  Life life(journal, start(journal));
  life.push({11});
  EXPECT_FALSE(life.pipeline.save());
  life.push({21});
  EXPECT_TRUE(life.pipeline.save());
  life.push({22});
  life.pipeline.finish();
  EXPECT_EQ(read(journal), whole_run());
}

TEST(Resuming, RefusesOtherRowsAndLeavesTheJournalAsItWas) {
  const Scratch journal;
  const std::string checkpoint = start(journal);
  Scratch::Files files = journal.files();
  files.begin()->second += "torn";
  journal.replace(files);
  EXPECT_THAT(error_of([&] {
                Life(journal, checkpoint).push({11, 25});
              }).what(),
              HasSubstr("the input has changed"));
  EXPECT_THAT(error_of([&] { Life(journal, checkpoint).pipeline.finish(); }).what(),
              HasSubstr("the input has changed"));
  EXPECT_TRUE(journal.files() == files);
}

TEST(Resuming, NeedsTheJournalOfItsOwnRunAndNoLaterOne) {
  const Scratch journal;
  const std::string checkpoint = start(journal);
  EXPECT_EQ(error_of([&] { Life(Scratch(), checkpoint); }).code(), HEADWATER_NOT_FOUND);

  const Scratch damaged;
  Scratch::Files files = journal.files();
  std::string& segment = files.begin()->second;
  // The last frame but one, which follows the checkpoint. Damage before that does not stop a run.
  segment[segment.rfind("\xf7HWF", segment.rfind("\xf7HWF") - 1) + 40] ^= 1;
  damaged.replace(files);
  EXPECT_EQ(error_of([&] { Life(damaged, checkpoint); }).code(), HEADWATER_CORRUPT);

  const std::string first_run = run_of(journal);
  Life(journal).pipeline.finish();
  EXPECT_THAT(read(journal), ElementsAre("after " + first_run, "end"));
  EXPECT_THAT(error_of([&] { Life(journal, checkpoint); }).what(), HasSubstr("has followed it"));
}

TEST(Resuming, WithoutAJournalIsANewRunThatAnnouncesItsInputsAgain) {
  const Scratch journal;
  Feed feed;
  Pipeline pipeline(kSums, {}, &feed);
  pipeline.restore(start(journal));
  Reader reader = Reader::attach(feed);
  EXPECT_EQ(error_of([&] { feed.journal(journal.path()); }).code(), HEADWATER_OUT_OF_ORDER);
  pipeline.finish();
  EXPECT_THAT(read(reader), ElementsAre("after " + run_of(journal), whole_run()[0], "end"));
}

TEST(Resuming, AfterLostRowsSaysWhichTimesAreMissingAlsoToThoseWhoComeLate) {
  const Scratch journal;
  Life life(journal, start(journal));
  EXPECT_EQ(life.pipeline.skip(life.source), 4U);
  life.push({25});
  life.feed.drain();
  Reader late = Reader::open(journal.path(), {{"from", "now"}});
  EXPECT_THAT(read(late, "missing 2 to 25"), ElementsAre("snapshot", "missing 2 to 25"));
  life.pipeline.finish();
  EXPECT_THAT(read(journal), ElementsAre(whole_run()[0], whole_run()[1], "missing 2 to ?",
                                         "missing 2 to 25", "sums:3 25 <- t:5", "end"));
}

TEST(Resuming, SendsAgainAnEventOfWhichOnlySomeFragmentsWereWritten) {
  constexpr std::string_view kEcho =
      "CREATE TABLE t (ts TIMESTAMP, s TEXT) WITH (event_time = 'ts'); SELECT s FROM t";
  std::string text(1'200'000, 'x');
  std::minstd_rand random(headwater::test::setting("HEADWATER_SEED", 1));
  for (char& letter : text) letter = static_cast<char>('a' + random() % 26);  // will not compress
  const Scratch journal;
  std::string checkpoint;
  {
    Life life(journal, {}, kEcho);
    checkpoint = life.save();
    life.pipeline.push(life.source, {at(1), text});
  }
  const Scratch::Files whole = journal.files(".segment");
  for (const std::size_t size : {600'000, 1'800'000}) {
    Scratch::Files files = whole;
    files.begin()->second.resize(size);
    journal.replace(files);
    Life life(journal, checkpoint, kEcho);
    life.pipeline.push(life.source, {at(1), text});
    life.pipeline.finish();
    EXPECT_TRUE(read(journal) == (Lines{"result:1 " + text + " <- t:1", "end"})) << size;
    Journal archive(journal.path());
    EXPECT_EQ(archive.why("result:1")->input_count, 1U);
    EXPECT_EQ(error_of([&] { archive.why("result:2"); }).code(), HEADWATER_NOT_FOUND);
  }
}

TEST(Resuming, IsNotUndoneByRetention) {
  const Scratch journal;
  const Options tight{{"retain_size", "1"}};
  std::string older;
  {
    Life life(journal, {}, kSums, tight);
    life.push({1, 11, 21});
    older = life.save();
    life.push({31, 41});
    life.save();
    life.push({51, 61});
  }
  Life life(journal, older, kSums, tight);
  life.push({31, 41, 51, 61});
  for (int second = 71; second < 200; second += 10) {
    life.push({second});
    life.save();
  }
  life.pipeline.finish();
  const Lines lines = read(journal);
  EXPECT_THAT(lines, IsSupersetOf({"snapshot", "sums:20 191 <- t:20"}));
  EXPECT_LT(lines.size(), 10U);
}

TEST(Resuming, GoesUnnoticedByASubscriber) {
  const Scratch journal;
  const std::string endpoint = "ipc://" + journal.path() + "/socket";
  std::optional<Life> life(std::in_place, journal);
  const Error error = error_of([&] { life->feed.serve(endpoint); });
  if (error.code() == HEADWATER_UNSUPPORTED) GTEST_SKIP() << error.what();
  Reader subscriber = Reader::open(endpoint);
  life->push({1, 2});
  const std::string checkpoint = life->save();
  life->push({11, 21});
  Lines lines = read(subscriber, whole_run()[1]);

  life.emplace(journal, checkpoint);
  life->feed.serve(endpoint);
  Reader newcomer = Reader::open(endpoint);
  EXPECT_THAT(read(newcomer, whole_run()[1]), ElementsAre(whole_run()[0], whole_run()[1]));
  life->push({11, 21, 22});
  life->pipeline.finish();
  std::ranges::copy(read(subscriber), std::back_inserter(lines));
  EXPECT_EQ(lines, whole_run());
}

// A run of the golden query: saved after kSaved rows, abandoned after kAbandoned.
class GoldenRun {
 public:
  static constexpr int kSaved = 50;
  static constexpr int kAbandoned = 70;
  static constexpr int kRows = 100;

  GoldenRun(const Scratch& journal, const std::string& sql, std::string_view checkpoint = {})
      : life(journal, checkpoint, sql, {}, functions()) {
    other_ = life.pipeline.open_source("t", 1);
    if (!checkpoint.empty()) return;
    const Source names = life.pipeline.open_source("names");
    life.pipeline.push(names, {"a", "first"});
    life.pipeline.push(names, {"b", Value()});
    life.pipeline.close_source(names);
  }

  void push(int first, int end) {
    for (int i = first; i < end; ++i) {
      const std::string key(1, static_cast<char>('a' + i * i % 7 % 3));
      const int second = i % 30 == 29 ? i - 20 : i - i % 3 * 2;
      life.pipeline.push(i % 4 == 0 ? other_ : life.source,
                         {at(second), key, i % 11 == 0 ? Value() : Value(i * 5 % 8), i / 4.0,
                          i % 5 != 0, Bytes{key}});
    }
  }

  // Without ids, as a later release may number new results in another order.
  Lines finish(const Scratch& journal) {
    life.pipeline.finish();
    Lines lines = read(journal);
    for (std::string& line : lines) {
      const std::size_t number = std::min(line.find(':'), line.size());
      line.erase(number, line.find(' ') - number);
    }
    std::ranges::sort(lines);
    return lines;
  }

  Life life;

 private:
  static Options functions() {
    Options options;
    options.aggregate("middle", [](const std::vector<std::int64_t>& all) {
      return all.empty() ? 0 : all[all.size() / 2];
    });
    return options;
  }

  Source other_ = 0;
};

// Only a new format version needs new files: HEADWATER_NEW_GOLDEN names where they are to go.
void expect_restored_and_finished(const char* folder) {
  const Scratch::Files golden = Scratch::files_in(in_checkout(folder));
  const std::string& sql = golden.at("query.sql");
  const Scratch unbroken;
  GoldenRun run(unbroken, sql);
  run.push(0, GoldenRun::kSaved);
  const std::string checkpoint = run.life.save();
  run.push(GoldenRun::kSaved, GoldenRun::kAbandoned);
  if (const char* directory = std::getenv("HEADWATER_NEW_GOLDEN")) {
    run.life.feed.drain();
    Scratch::Files files = unbroken.files(".segment");
    files["checkpoint"] = checkpoint;
    Scratch::write(directory, files);
  }
  run.push(GoldenRun::kAbandoned, GoldenRun::kRows);
  const Lines expected = run.finish(unbroken);
  for (const char* view : {"hopped", "tumbled", "sessions", "steps", "followed", "named"}) {
    EXPECT_THAT(expected, Contains(::testing::StartsWith(view)));
  }

  const Scratch journal;
  journal.replace(golden);
  GoldenRun resumed(journal, sql, golden.at("checkpoint"));
  resumed.push(GoldenRun::kSaved, GoldenRun::kRows);
  EXPECT_EQ(resumed.finish(journal), expected);
}

TEST(Checkpoint, OfTheFirstReleaseIsRestoredAndFinished) {
  expect_restored_and_finished("tests/compat/golden/engine/1");
}

TEST(Checkpoint, OfVersion2IsRestoredAndFinished) {
  expect_restored_and_finished("tests/compat/golden/engine/2");
}

TEST(Checkpoint, OfVersion3IsRestoredAndFinished) {
  expect_restored_and_finished("tests/compat/golden/engine/3");
}

}  // namespace
}  // namespace headwater::test
