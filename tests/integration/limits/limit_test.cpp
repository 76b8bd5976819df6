#include <fmt/core.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <atomic>

#include "tests/support/query.hpp"

// Each stated limit refuses what lies past it, and does so within 1 GB of address space: the whole
// of this process runs under that cap.
namespace headwater::test {
namespace {

constexpr std::size_t kRowBytes = std::size_t{16} << 20;

class Limits : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    // Each of glibc's arenas reserves 64 MiB, and it would make eight for every core.
    mallopt(M_ARENA_MAX, 2);
    // Likewise, 64 readers have some 200 threads, at 8 MiB each by default.
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    const rlimit cap{1'000'000'000, 1'000'000'000};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &cap), 0);
  }
};

std::string after_tables(std::string_view sql) {
  return fmt::format(
      "CREATE TABLE t (ts TIMESTAMP, k TEXT, level BIGINT) WITH (event_time = 'ts');"
      "CREATE TABLE l (k TEXT, region TEXT);\n{}",
      sql);
}

// {0} is the count from 0, and {1} the one after it.
std::string repeated(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += fmt::format(fmt::runtime(text), i, i + 1);
  return all;
}

std::string select(const std::string& list) { return "SELECT " + list + " FROM t"; }

// Views that each read the one before, which the text calls v{0}.
std::string chain(const std::string& view, int length) {
  return "CREATE VIEW v0 AS SELECT * FROM t;" +
         repeated("CREATE VIEW v{1} AS " + view + ";", length);
}

void expect_error(headwater_code code, const char* limit, const std::function<void()>& action) {
  const Error error = error_of(action);
  EXPECT_EQ(error.code(), code) << limit;
  const std::string_view message = error.what();
  EXPECT_NE(message.find(limit), message.npos) << message;
  EXPECT_LT(message.size(), 1000U) << limit;
}

// Runs `work` on so many threads, which all exist before any of them starts it.
void on_threads(int count, std::size_t stack_bytes, std::function<void()> work) {
  struct Job {
    std::function<void()> work;
    pthread_barrier_t start;
  } job{std::move(work)};
  pthread_barrier_init(&job.start, nullptr, count);
  const auto run = [](void* argument) -> void* {
    pthread_barrier_wait(&static_cast<Job*>(argument)->start);
    EXPECT_NO_THROW(static_cast<Job*>(argument)->work());
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, std::max<std::size_t>(stack_bytes, PTHREAD_STACK_MIN));
  std::vector<pthread_t> threads(count);
  for (pthread_t& thread : threads) ASSERT_EQ(pthread_create(&thread, &attributes, run, &job), 0);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  pthread_barrier_destroy(&job.start);
}

Lines run_on_one_row(std::string_view sql, bool forward = false) {
  Query query(after_tables(sql), {}, forward);
  query.push(query.source("l"), {{"a", "north"}});
  query->close_source(query.source("l"));
  query.push({at(1), "a", 999});
  return query.finish();
}

// ---- Queries ------------------------------------------------------------------------------------

TEST_F(Limits, OfAQueryAreEachStatedEvenOnASmallStack) {
  const std::string wide = "CREATE VIEW w AS " + select("k" + repeated(", k c{}", 999)) + ";";
  const std::pair<std::string, const char*> cases[] = {
      {std::string(1 << 20, ' '), "longer than 1048576 bytes"},
      {std::string(1'000'000, '('), "more than 100000 tokens"},
      {select("1" + repeated("+1", 100'000)), "more than 100000 tokens"},
      {select("1" + repeated("+1", 40'000)), "256 deep"},
      {select(repeated("(", 20'000) + "1"), "256 deep"},
      {select(repeated("NOT ", 20'000) + "true"), "256 deep"},
      {select("k" + repeated("::text", 20'000)), "256 deep"},
      {select("1" + repeated(" BETWEEN 1 AND 2 ISNULL", 9'000)), "256 deep"},
      {select(repeated("CASE WHEN t.end THEN ", 9'000)), "256 deep"},
      {select(repeated("(", 100) + "1" + repeated(repeated("+1", 100) + ")", 100)), "256 deep"},
      {select("k, k") + repeated(" UNION ALL SELECT k, k FROM t", 5'000), "256 deep"},
      {select("1") + repeated(" JOIN l l{} ON true AND true", 5'000), "256 deep"},
      {select("1") + repeated(", l l{}", 5'000), "up to 256 streams"},
      {select(repeated("nullif(", 60) + "k" + repeated(", k)", 60)), "500000 terms"},
      {select("true" + repeated(" OR level = {}", 11'000)), "10000 operations"},
      {select("concat(k" + repeated(", k", 100) + ")"), "100 arguments"},
      {select("k" + repeated(", k c{}", 1'000)), "up to 1000 columns"},
      {"CREATE TABLE u (k INT" + repeated(", c{} INT", 1'000) + ")", "up to 1000 columns"},
      {wide + "SELECT 1 FROM w" + repeated(", w w{}", 4), "up to 4000 columns"},
      {repeated("CREATE TABLE u{} (k INT);", 10'000), "more than 10000 tables"},
      {repeated("CREATE VIEW w{} AS TABLE t" + repeated(" UNION ALL TABLE t", 200) + ";", 110),
       "20000 operators"},
      {chain("SELECT * FROM v{0}", 9'000), "through up to 1000 operators"},
      {select("k AS " + std::string(64, 'n')), "63 bytes"},
      {select("ts + INTERVAL '40000 days'"), "100 years"},
      {"SELECT 1 FROM HOP(t, ts, '1 ms', '10001 ms') GROUP BY window_end", "10000 windows"},
      {"SELECT 1 FROM HOP(t, ts, '1 us', '36500 days') GROUP BY window_end", "10000 windows"},
  };
  on_threads(1, 64 << 10, [&] {
    for (const auto& refused : cases) {
      expect_error(HEADWATER_INVALID_SQL, refused.second,
                   [&] { Query{after_tables(refused.first)}; });
    }
  });
}

TEST_F(Limits, LetLongFlatQueriesRun) {
  EXPECT_EQ(run_on_one_row("SELECT CASE level" + repeated(" WHEN {0} THEN -{0}", 1'000) +
                           " END FROM t WHERE level IN (0" + repeated(", {}", 20'000) + ")" +
                           repeated(" AND level > -{}", 1'000)),
            Lines{"-999"});
  EXPECT_EQ(
      run_on_one_row("SELECT 1 FROM HOP(t, ts, '1 ms', '10 s') GROUP BY window_end", true).size(),
      10'000U);
}

TEST_F(Limits, LetTheDeepestQueriesRunOnASmallStack) {
  // Rust gives a thread 2 MiB, and Go gives C the system's default.
  const std::string deep = "level" + repeated(" + 1", 250);
  on_threads(1, 256 << 10, [&] { EXPECT_EQ(run_on_one_row(select(deep)), Lines{"1249"}); });
  for (const char* view :
       {"SELECT * FROM v{0} WHERE level > 0", "SELECT v.* FROM v{0} v JOIN l USING (k)"}) {
    const std::string sql = chain(view, 997) + "SELECT " + deep + " FROM v997";
    on_threads(1, 1 << 20, [&] { EXPECT_EQ(run_on_one_row(sql, true), Lines{"1249"}); });
  }
}

TEST_F(Limits, LetThousandsOfThreadsEachOpenAPipelineAtOnce) {
  std::atomic<int> right = 0;
  on_threads(2'000, 64 << 10, [&] { right += run_on_one_row(select("k")) == Lines{"a"}; });
  EXPECT_EQ(right, 2'000);
  pthread_key_t key{};
  ASSERT_EQ(pthread_key_create(&key, nullptr), 0) << "the parser has used up the keys";
  pthread_key_delete(key);
}

// ---- Rows ---------------------------------------------------------------------------------------

// Most of the cap, so that no copy of it could be made. Its bytes are zeros.
class HugeText {
 public:
  HugeText() : data_(mmap(nullptr, kSize, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (data_ == MAP_FAILED) throw std::bad_alloc();
  }
  HugeText(const HugeText&) = delete;
  HugeText& operator=(const HugeText&) = delete;
  ~HugeText() { munmap(data_, kSize); }

  std::string_view first(std::size_t size = kSize) const {
    return {static_cast<const char*>(data_), size};
  }

 private:
  static constexpr std::size_t kSize = 520'000'000;

  void* data_;
};

TEST_F(Limits, OfSizeRefuseWithoutACopy) {
  const HugeText huge;
  expect_error(HEADWATER_INVALID_SQL, "longer than", [&] { Query{huge.first()}; });
  expect_error(HEADWATER_CORRUPT, "512 KiB", [&] { Reader::of_frames().put_frame(huge.first()); });

  Tracker tracker;
  const Source notes = tracker.table("notes", {{"text", HEADWATER_TEXT}}, "");
  expect_error(HEADWATER_LIMIT, "16 MiB", [&] { tracker.input(notes, {huge.first()}); });
  expect_error(HEADWATER_INVALID_ARGUMENT, "255 bytes", [&] { tracker.view(huge.first(), {}); });
  expect_error(HEADWATER_CORRUPT, "", [&] { tracker.import_ancestry(huge.first(), 1); });

  Query query(after_tables(select("level")));
  query->close_source(query.source("l"));
  query->push(query.source(), {at(1), huge.first(), 1});
  const std::int64_t cells[] = {1'000'000, 1'000'000};
  const std::uint32_t offsets[] = {0, kRowBytes, static_cast<std::uint32_t>(huge.first().size())};
  const headwater_column columns[] = {{HEADWATER_TIMESTAMP, 0, cells},
                                      {HEADWATER_TEXT, 0, &huge.first().front(), offsets},
                                      {HEADWATER_BIGINT, 0, cells}};
  EXPECT_EQ(query->push_batch(query.source(), {2, 3, columns}), 2U);
  query->push(query.source(), {at(1), huge.first(kRowBytes + 1), 1});
  EXPECT_EQ(query.rejected(), (Lines{"malformed t:1", "malformed t:3", "malformed t:4"}));
  EXPECT_EQ(query.finish(), Lines{"1000000"});
}

TEST_F(Limits, OfTheTextThatAnExpressionMakesRejectItsRow) {
  for (const char* text :
       {"repeat(k, level * 1000000000)", "repeat(k, 16000000) || repeat(k, 1000000)",
        "replace(repeat(k, 1000000), k, repeat(k, 1000000))"}) {
    Query query(after_tables(select(text)));
    query->close_source(query.source("l"));
    query.push({at(1), "a", 999});
    const auto rejections = query->pull_rejections();
    ASSERT_EQ(rejections.size(), 1U) << text;
    EXPECT_NE(view(rejections[0].message).find("16 MiB"), std::string_view::npos);
  }
}

// ---- Counts -------------------------------------------------------------------------------------

// Expects `add` to take so many, and no more.
void expect_room_for(std::uint32_t count, const std::function<void(std::uint32_t)>& add) {
  for (std::uint32_t index = 0; index < count; ++index) add(index);
  const Error error = error_of([&] { add(count); });
  EXPECT_EQ(error.code(), HEADWATER_LIMIT) << error.what();
}

TEST_F(Limits, OfPartitionsStreamsAndArgumentsAreExact) {
  Query query(after_tables(select("k")));
  expect_room_for(4'096, [&](std::uint32_t index) { query->open_source("t", index); });
  Tracker tracker;
  expect_room_for(10'000, [&](std::uint32_t index) { tracker.view(std::to_string(index), {}); });
  expect_room_for(101, [](std::uint32_t count) {
    Options().function("f", HEADWATER_SCALAR, std::vector<headwater_type>(count, HEADWATER_BIGINT),
                       HEADWATER_BIGINT, {});
  });
}

TEST_F(Limits, OfSubscribersRefuseTheOneTooMany) {
  Feed feed;
  std::string endpoint;
  const Error error = error_of([&] { endpoint = feed.serve("tcp://127.0.0.1:*"); });
  if (error.code() == HEADWATER_UNSUPPORTED) GTEST_SKIP() << error.what();
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
  std::vector<Reader> readers;
  while (readers.size() < 64) readers.push_back(Reader::open(endpoint));
  ASSERT_TRUE(feed.wait_for_subscribers(64));
  expect_error(HEADWATER_LIMIT, "64 subscribers", [&] { Reader::open(endpoint).next(); });
}

}  // namespace
}  // namespace headwater::test
