// Look-ups through the C ABI, held against what a reader of the whole journal sees.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <headwater.hpp>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <thread>

namespace {

namespace fs = std::filesystem;
using headwater::Duration;
using headwater::Journal;
using headwater::Time;
using testing::AllOf;
using testing::HasSubstr;
using Ids = std::vector<std::string>;

constexpr const char* kQuery = R"(
  CREATE TABLE names (k BIGINT, name TEXT);
  CREATE TABLE r (ts TIMESTAMP, k BIGINT, note TEXT) WITH (event_time = 'ts');
  CREATE VIEW kept AS SELECT * FROM r WHERE k <> 7;
  CREATE MATERIALIZED VIEW hops AS
    SELECT k, window_time, count(*) AS n FROM HOP(kept, ts, INTERVAL '20 seconds', INTERVAL '1 minute')
    GROUP BY k, window_time;
  CREATE VIEW named AS SELECT h.n, m.name FROM hops h JOIN names m ON h.k = m.k;
  CREATE VIEW changes AS SELECT k, lag(note) OVER (PARTITION BY k ORDER BY ts) AS was FROM kept;)";

std::string spelt(headwater::Row row) {
  std::string text = row.id() + "@" + std::to_string(row->time);
  for (const headwater::Value value : row.values()) {
    text.append(" ").append(std::to_string(value->integer)).append(headwater::view(value->text));
  }
  for (const headwater::Row parent : row.parents()) text += " <" + parent.id();
  return text + "\n";
}

std::string spelt(headwater::ExplanationView why) {
  std::string text = spelt(why.result());
  for (const headwater::Row step : why.steps()) text += spelt(step);
  for (const headwater::Row input : why.inputs()) text += spelt(input);
  return text;
}

Ids ids_of(headwater::Cursor cursor) {
  Ids ids;
  while (const auto result = cursor.next()) ids.push_back(result->id());
  return ids;
}

template <class Call>
std::string failure_of(headwater_code code, Call call) {
  try {
    call();
  } catch (const headwater::Error& error) {
    EXPECT_EQ(error.code(), code) << error.what();
    return error.what();
  }
  return "no failure";
}

// What a reader sees, up to the end or to what has been written.
struct Truth {
  explicit Truth(const std::string& directory) {
    auto reader = headwater::Reader::open(directory);
    for (auto events = reader.next(); !events.empty(); events = reader.next(Duration(0))) {
      for (const headwater::Event event : events) {
        if (event.kind() == HEADWATER_EVENT_END) return;
        if (event.kind() == HEADWATER_EVENT_RESULT) add(event.explanation());
        for (const headwater::Row row : event.rows()) {
          is_live[row.id()] = event.kind() != HEADWATER_EVENT_EXPIRED;
        }
      }
    }
  }

  void add(headwater::ExplanationView why) {
    const std::string id = why.result().id();
    results.push_back(id);
    times[id] = why.result().time();
    explanations[id] = spelt(why);
    for (const headwater::Row input : why.inputs()) caused[input.id()].push_back(id);
  }

  Ids results;
  std::map<std::string, Time> times;
  std::map<std::string, std::string> explanations;
  std::map<std::string, Ids> caused;
  std::map<std::string, bool> is_live;
};

class Writer {
 public:
  Writer(const std::string& directory, const headwater::Options& options) {
    feed_.journal(directory, options);
    pipeline_.emplace(kQuery, headwater::Options{{"keep_results", "false"}}, &feed_);
    const auto names = pipeline_->open_source("names");
    for (int key = 0; key < 3; ++key) pipeline_->push(names, {key, "name " + std::to_string(key)});
    pipeline_->close_source(names);
    sources_ = {pipeline_->open_source("r", 0), pipeline_->open_source("r", 3)};
  }

  // A second apart, and in turn to each partition. Every fifth row of partition 0 is filtered out.
  Writer& push(int rows, std::size_t note_bytes = 40) {
    for (const int end = pushed_ + rows; pushed_ < end; ++pushed_) {
      const int key =
          pushed_ % 10 == 0 ? 7 : static_cast<int>((pushed_ * 2'654'435'761U >> 16) % 6);
      const std::string note = std::to_string(pushed_) + std::string(note_bytes, 'x');
      pipeline_->push(sources_[pushed_ % 2],
                      {Time(std::chrono::seconds(pushed_ - 100)), key, note});
    }
    pipeline_->poll();
    feed_.drain();
    return *this;
  }

  void finish() { pipeline_->finish(); }

 private:
  headwater::Feed feed_;
  std::optional<headwater::Pipeline> pipeline_;
  std::vector<headwater::Source> sources_;
  int pushed_ = 0;
};

class Lookups : public testing::Test {
 protected:
  Lookups() : directory_(testing::TempDir() + "lookup-XXXXXX") { mkdtemp(directory_.data()); }
  ~Lookups() override { fs::remove_all(directory_); }

  Writer writer(const char* retained = "0") {
    return {directory_, {{"segment_size", "150KiB"}, {"retain_size", retained}}};
  }

  std::vector<fs::path> files(const char* extension) const {
    std::set<fs::path> found;
    for (const auto& entry : fs::directory_iterator(directory_)) {
      if (entry.path().extension() == extension) found.insert(entry.path());
    }
    return {found.begin(), found.end()};
  }

  static void spoil(const fs::path& path, std::uintmax_t offset) {
    std::fstream(path, std::ios::in | std::ios::out).seekp(std::streamoff(offset)) << "spoilt!";
  }

  void expect_agreement(Journal& journal, std::size_t every = 1) const {
    const Truth truth(directory_);
    ASSERT_GT(truth.results.size(), 10);
    EXPECT_EQ(journal.runs().back().result_count, truth.results.size());
    auto cursor = journal.results();
    std::size_t count = 0;
    for (const std::string& id : truth.results) {
      ASSERT_EQ(cursor.next().value().id(), id);
      ASSERT_EQ(spelt(cursor.why()), truth.explanations.at(id));
      if (count++ % every != 0) continue;
      ASSERT_EQ(spelt(journal.why(id)), truth.explanations.at(id));
    }
    EXPECT_FALSE(cursor.next());
    for (const auto& [id, results] : truth.caused) {
      if (count++ % every != 0 && !truth.is_live.at(id)) continue;
      auto impact = journal.impact(id);
      ASSERT_EQ(impact.input().id(), id);
      ASSERT_EQ(impact.is_live(), truth.is_live.at(id)) << id;
      ASSERT_EQ(journal.live({&impact.input()->id, 1})[0], truth.is_live.at(id)) << id;
      ASSERT_EQ(ids_of(std::move(impact)), results) << id;
    }
  }

  std::string directory_;
};

TEST_F(Lookups, AgreeWithAReaderOnEveryResultAndInput) {
  writer().push(900).finish();
  ASSERT_GT(files(".segment").size(), 2);
  EXPECT_EQ(files(".index").size(), files(".segment").size());
  Journal journal(directory_);
  EXPECT_EQ(journal.runs()[0].state, HEADWATER_RUN_ENDED);
  expect_agreement(journal);
}

TEST_F(Lookups, FollowALiveWriter) {
  {
    Writer live = writer();
    Journal journal(directory_);
    for (int round = 0; round < 4; ++round) {
      live.push(130);
      expect_agreement(journal, 9);
    }
    EXPECT_EQ(journal.runs()[0].state, HEADWATER_RUN_WRITING);
    EXPECT_TRUE(journal.impact("names:1").is_live());
    EXPECT_FALSE(journal.impact("r:2").is_live());
  }
  EXPECT_EQ(Journal(directory_).runs()[0].state, HEADWATER_RUN_STOPPED);
  EXPECT_TRUE(Journal(directory_).impact("names:1").is_live());
}

TEST_F(Lookups, ListByViewAndTime) {
  writer().push(600).finish();
  const Truth truth(directory_);
  const Time from(Duration(-20'000'001));  // both are the times of windows
  const Time to(Duration(299'999'999));
  Ids expected;
  for (const std::string& id : truth.results) {
    const Time time = truth.times.at(id);
    if (id.starts_with("hops:") && from <= time && time <= to) expected.push_back(id);
  }
  ASSERT_EQ(truth.times.at(expected.front()), from);
  ASSERT_EQ(truth.times.at(expected.back()), to);
  EXPECT_EQ(ids_of(Journal(directory_).results("hops", from, to + Duration(1))), expected);
  std::erase_if(expected, [&](const std::string& id) { return truth.times.at(id) == to; });
  EXPECT_EQ(ids_of(Journal(directory_).results("hops", from, to)), expected);
  EXPECT_EQ(ids_of(Journal(directory_).results("hops", from, from)), Ids());
  EXPECT_EQ(ids_of(Journal(directory_).results("hops", Time::min(), Time::min())), Ids());
}

TEST_F(Lookups, ReadRowsAndResultsThatSpanFrames) {
  writer().push(20).push(3, 700'000).push(40).finish();
  Journal journal(directory_);
  expect_agreement(journal, 5);
}

TEST_F(Lookups, RebuildAnIndexThatIsMissingDamagedOrOfAnotherSegment) {
  writer().push(1200).finish();
  const auto indexes = files(".index");
  ASSERT_GT(indexes.size(), 3);
  const auto content = [](const fs::path& path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  };
  Ids written;
  for (const fs::path& path : indexes) written.push_back(content(path));
  fs::copy_file(indexes[0], indexes[1], fs::copy_options::overwrite_existing);
  fs::remove(indexes[0]);
  spoil(indexes[2], fs::file_size(indexes[2]) - 16);
  fs::resize_file(indexes[3], 10);

  Journal journal(directory_);
  expect_agreement(journal, 50);
  for (std::size_t i = 0; i < indexes.size(); ++i) {
    EXPECT_TRUE(content(indexes[i]) == written[i]) << indexes[i];
    EXPECT_EQ(fs::status(indexes[i]).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  }
}

TEST_F(Lookups, WorkWhereTheIndexCannotBeSaved) {
  writer().push(300).finish();
  for (const fs::path& path : files(".index")) {
    fs::remove(path);
    fs::create_directory(path);  // unlike permissions, this stops root too
  }
  const auto count_files = [&] { return std::distance(fs::directory_iterator(directory_), {}); };
  const auto before = count_files();
  Journal journal(directory_);
  expect_agreement(journal, 50);
  EXPECT_EQ(count_files(), before);
}

TEST_F(Lookups, DoNotTrustTheIndexOfASegmentThatWasCut) {
  writer().push(100).finish();
  const fs::path last = files(".segment").back();
  fs::resize_file(last, fs::file_size(last) / 2 + 3);
  Journal journal(directory_);
  EXPECT_EQ(journal.runs()[0].state, HEADWATER_RUN_STOPPED);
  const std::size_t count = journal.runs()[0].result_count;
  auto cursor = journal.results();
  for (std::size_t i = 0; i < count; ++i) ASSERT_TRUE(cursor.next());
  EXPECT_THAT(failure_of(HEADWATER_CORRUPT, [&] { cursor.next(); }), HasSubstr("cut short"));
  EXPECT_FALSE(cursor.next());
}

TEST_F(Lookups, ExplainWhatRetentionLeavesAndSayWhatItTook) {
  writer("400KiB").push(2000).push(1).finish();
  EXPECT_EQ(files(".index").size(), files(".segment").size());
  Journal journal(directory_);
  expect_agreement(journal, 20);
  EXPECT_TRUE(journal.impact("names:1").is_partial());
  EXPECT_FALSE(journal.impact("r.3:1000").is_partial());
  EXPECT_THAT(failure_of(HEADWATER_NOT_FOUND, [&] { journal.why("hops:1"); }),
              HasSubstr("deleted by retention"));
  EXPECT_THAT(failure_of(HEADWATER_NOT_FOUND, [&] { journal.impact("r:2"); }),
              HasSubstr("older than the journal"));
}

TEST_F(Lookups, ReportDamageAndGiveTheRestExactly) {
  writer().push(900).finish();
  const Truth truth(directory_);
  const fs::path segment = files(".segment")[1];
  for (auto offset = fs::file_size(segment) / 2; offset < fs::file_size(segment) * 3 / 4;
       offset += 64) {
    spoil(segment, offset);
  }
  for (const bool is_indexed : {true, false}) {
    if (!is_indexed) fs::remove(files(".index")[1]);
    Journal journal(directory_);
    std::set<std::string> lost(truth.results.begin(), truth.results.end());
    std::string reports;
    auto cursor = journal.results();
    for (bool is_done = false; !is_done;) {
      reports += failure_of(HEADWATER_CORRUPT, [&] {
        while (const auto result = cursor.next()) {
          lost.erase(result->id());
          EXPECT_EQ(spelt(cursor.why()), truth.explanations.at(result->id()));
        }
        is_done = true;
      });
    }
    const auto names_the_place = AllOf(HasSubstr(segment.filename().native()), HasSubstr("offset"));
    EXPECT_THAT(reports, names_the_place);
    ASSERT_FALSE(lost.empty());
    EXPECT_LT(lost.size(), truth.results.size() / 4);
    EXPECT_THAT(failure_of(HEADWATER_CORRUPT, [&] { journal.why(*lost.begin()); }),
                names_the_place);
    EXPECT_THAT(failure_of(HEADWATER_CORRUPT, [&] { ids_of(journal.impact("names:1")); }),
                names_the_place);
    EXPECT_EQ(ids_of(journal.impact("r.3:449")), truth.caused.at("r.3:449"));
  }
}

TEST_F(Lookups, NoticeAMissingSegment) {
  writer().push(900).finish();
  fs::remove(files(".segment")[1]);
  EXPECT_THAT(failure_of(HEADWATER_CORRUPT, [&] { ids_of(Journal(directory_).results()); }),
              HasSubstr("are missing"));
}

TEST_F(Lookups, RunBesideEachOtherAndRetention) {
  Writer live = writer("400KiB");
  live.push(100);
  std::atomic<bool> is_done = false;
  std::atomic<int> explained = 0;
  const auto look = [&] {
    for (bool is_last = false; !is_last;) {
      is_last = is_done;
      try {
        auto impact = Journal(directory_).impact("names:1");
        for (; impact.next(); ++explained) EXPECT_EQ(impact.why().inputs()[0].id(), "names:1");
      } catch (const headwater::Error& error) {
        EXPECT_EQ(error.code(), HEADWATER_NOT_FOUND) << error.what();
      }
    }
  };
  std::thread first(look);
  std::thread second(look);
  live.push(2000).finish();
  is_done = true;
  first.join();
  second.join();
  EXPECT_GT(explained, 0);
}

TEST_F(Lookups, KeepTheConventionsOfTheHeader) {
  writer().push(100).finish();
  auto cursor = Journal(directory_).results("hops");  // outlives its journal
  EXPECT_THAT(failure_of(HEADWATER_OUT_OF_ORDER, [&] { cursor.why(); }), HasSubstr("not at a"));
  EXPECT_EQ(cursor.next().value().id(), "hops:1");
  const std::string first = spelt(cursor.why());
  EXPECT_EQ(spelt(cursor.why()), first);

  headwater_cursor* made = cursor.get();
  EXPECT_EQ(
      failure_of(HEADWATER_INVALID_ARGUMENT,
                 [&] { headwater::check(headwater_journal_impact(nullptr, {}, nullptr, &made)); }),
      "journal is NULL");
  EXPECT_EQ(made, nullptr);
  EXPECT_THAT(failure_of(HEADWATER_UNKNOWN_OPTION,
                         [&] {
                           Journal(directory_, {{"rum", ""}});
                         }),
              HasSubstr("rum"));
}

}  // namespace
