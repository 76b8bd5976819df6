#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <map>

#include "capi/src/arrow/abi.hpp"
#include "tests/integration/limits/failing_heap.hpp"
#include "tests/support/query.hpp"
#include "tests/support/scratch.hpp"

// Each story is told once for every allocation that it makes, with that one failing. A story goes
// on after an error, as a careless caller would, and so also meets the handles that are left.
namespace headwater::test {
namespace {

constexpr std::int64_t kSecond = 1'000'000;

// One telling of a story.
class Trial {
 public:
  // Makes a C call in which allocations may fail. Returns whether it succeeded.
  template <class... Parameters, class... Arguments>
  bool operator()(headwater_error* (*function)(Parameters...), Arguments... arguments) {
    heap::set_armed(true);
    headwater_error* error = function(arguments...);
    heap::set_armed(false);
    if (error == nullptr) return true;
    if (code == 0) {
      code = headwater_error_code(error);
      message = view(headwater_error_message(error));
    }
    headwater_error_free(error);
    return false;
  }
  template <class Handle>
  void operator()(void (*release)(Handle), Handle handle) {
    heap::set_armed(true);
    release(handle);
    heap::set_armed(false);
  }

  // Of the first error.
  headwater_code code = 0;
  std::string message;
  // What the library gave as whole. It must be the same in every telling that has it.
  std::map<std::string, std::string> answers;
};

using Story = std::function<void(Trial&)>;

// Returns what is wrong with a telling, or nothing.
std::string judge(const Trial& trial, const Trial& unharmed) {
  if (trial.code != 0 && trial.code != HEADWATER_OUT_OF_MEMORY) return "error: " + trial.message;
  if (trial.code == 0 && trial.answers.size() != unharmed.answers.size()) return "a silent loss";
  for (const auto& [name, answer] : trial.answers) {
    if (answer != unharmed.answers.at(name)) return fmt::format("wrong {}: {}", name, answer);
  }
  return "";
}

void fail_each_allocation(const Story& story) {
  Trial unharmed;
  story(unharmed);
  ASSERT_EQ(unharmed.message, "");
  ASSERT_FALSE(unharmed.answers.empty());
  int errors = 0;
  for (const bool and_later : {false, true}) {
    bool has_failed = true;
    for (std::uint64_t nth = 1; has_failed; ++nth) {
      SCOPED_TRACE("allocation " + std::to_string(nth) + (and_later ? " and later" : " alone"));
      const auto blocks_left = [&] {
        const std::int64_t before = heap::live_blocks();
        {
          Trial trial;
          has_failed = heap::with_failure(nth, and_later, [&] { story(trial); });
          EXPECT_EQ(judge(trial, unharmed), "");
          errors += trial.code != 0;
        }
        return heap::live_blocks() - before;
      };
      // What the C library sets up once and keeps is no leak, which comes back each time.
      if (blocks_left() > 0) {
        EXPECT_LE(blocks_left(), 0) << "a leak";
      }
      if (testing::Test::HasFailure()) return;
    }
  }
  EXPECT_GT(errors, 0);
}

// ---- Parts of stories ---------------------------------------------------------------------------

std::string show_and_free(Trial& call, headwater_explanation* explanation) {
  const std::string shown = show(*explanation) + ";";
  call(headwater_explanation_free, explanation);
  return shown;
}

void read_to_end(Trial& call, headwater_reader* reader, const std::string& name) {
  std::string seen;
  for (int errors = 0; errors < 3;) {
    const headwater_event* events = nullptr;
    std::size_t count = 0;
    if (!call(headwater_reader_next, reader, 0, &events, &count)) {
      ++errors;
    } else if (count == 0) {
      break;
    }
    for (const Event event : Events(events, count)) {
      seen += std::to_string(event.kind()) + show_ids(event.rows()) + ";";
      if (event.kind() == HEADWATER_EVENT_RESULT) seen += show(event.explanation());
      if (event.kind() == HEADWATER_EVENT_END) call.answers[name] = seen;
    }
  }
  call(headwater_reader_free, reader);
}

// What a pipeline or tracker is opened with: in forward mode, a feed with a reader attached.
struct Surroundings {
  Surroundings(Trial& trial, const std::string& mode)
      : call(trial), options{{"provenance", mode}}, is_forward(mode == "forward") {
    if (is_forward) call(headwater_feed_new, nullptr, &feed);
  }
  Surroundings(const Surroundings&) = delete;
  Surroundings& operator=(const Surroundings&) = delete;
  ~Surroundings() {
    if (reader != nullptr) read_to_end(call, reader, feed_name);
    call(headwater_feed_free, feed);
  }

  void attach(const char* name) {
    feed_name = name;
    if (is_forward) call(headwater_reader_attach, feed, nullptr, &reader);
  }

  Trial& call;
  Options options;
  bool is_forward;
  headwater_feed* feed = nullptr;
  headwater_reader* reader = nullptr;
  std::string feed_name;
};

// Three rows of (ts TIMESTAMP, k TEXT, v BIGINT), a second apart.
struct Readings {
  explicit Readings(std::int64_t second)
      : times{second * kSecond, (second + 1) * kSecond, (second + 2) * kSecond} {}

  std::array<std::int64_t, 3> times;
  std::array<std::uint32_t, 4> offsets{0, 1, 2, 3};
  std::array<std::int64_t, 3> values{1, 0, 3};
  std::array<headwater_column, 3> columns{{{HEADWATER_TIMESTAMP, 0, times.data()},
                                           {HEADWATER_TEXT, 0, "aba", offsets.data()},
                                           {HEADWATER_BIGINT, 0, values.data()}}};
  headwater_batch batch{3, 3, columns.data()};
};

constexpr std::string_view kTable =
    "CREATE TABLE t (ts TIMESTAMP, k TEXT, v BIGINT) WITH (event_time = 'ts');";

// Opening has a story of its own, and would make the others far longer.
headwater_pipeline* open_safely(std::string_view sql, Surroundings& around) {
  headwater_pipeline* pipeline = nullptr;
  if (around.is_forward && around.feed == nullptr) return nullptr;
  check(headwater_pipeline_open(text(sql), around.options.get(), around.feed, &pipeline));
  return pipeline;
}

void pull_all(Trial& call, headwater_pipeline* pipeline, bool asks_why) {
  std::string seen;
  for (int errors = 0; errors < 3;) {
    const headwater_results* results = nullptr;
    if (!call(headwater_pipeline_pull, pipeline, &results)) {
      ++errors;
      continue;
    }
    if (results == nullptr) {
      call.answers["results"] = seen;
      break;
    }
    for (std::size_t row = 0; row < results->batch.row_count; ++row) {
      const std::string id = to_string(Results(*results).id(row));
      seen += id + "=" + show(Results(*results).at(row, 1)) + ";";
      headwater_explanation* why = nullptr;
      if (asks_why && call(headwater_pipeline_why, pipeline, row, &why)) {
        call.answers[id] = show_and_free(call, why);
      }
    }
  }
  const headwater_rejection* rejections = nullptr;
  std::size_t count = 0;
  if (call(headwater_pipeline_pull_rejections, pipeline, &rejections, &count)) {
    call.answers["rejections"] = std::to_string(count);
  }
}

// Returns the checkpoint, if it came to one.
std::string push_and_save(Trial& call, const std::string& mode, const std::string& sql) {
  Surroundings around(call, mode);
  headwater_pipeline* pipeline = open_safely(sql, around);
  headwater_source source = 0;
  call(headwater_pipeline_open_source, pipeline, text("t"), 0, &source);
  for (const int second : {0, 4}) {
    const Readings readings(second);
    call(headwater_pipeline_push, pipeline, source, &readings.batch, nullptr);
  }
  const headwater_value late[] = {*Value(at(1)), *Value("c"), *Value(1)};
  call(headwater_pipeline_push_row, pipeline, source, late, 3);
  call(headwater_pipeline_push_malformed, pipeline, source, nullptr, text("it cannot be read"));
  headwater_checkpoint* checkpoint = nullptr;
  call(headwater_pipeline_save, pipeline, text("the source's position"), &checkpoint);
  call(headwater_pipeline_free, pipeline);
  if (checkpoint == nullptr) return "";
  call.answers["size"] = std::to_string(checkpoint->bytes.size);
  return std::string(Checkpoint(checkpoint).bytes());
}

void restore_and_finish(Trial& call, const std::string& mode, const std::string& sql,
                        const std::string& checkpoint) {
  Surroundings around(call, mode);
  headwater_pipeline* pipeline = open_safely(sql, around);
  headwater_text positions{};
  call(headwater_pipeline_restore, pipeline, text(checkpoint), &positions);
  around.attach("feed");
  headwater_source source = 0;
  call(headwater_pipeline_open_source, pipeline, text("t"), 0, &source);
  const Readings readings(7);
  call(headwater_pipeline_push, pipeline, source, &readings.batch, nullptr);
  headwater_id oldest{};
  std::int64_t time = 0;
  if (call(headwater_pipeline_oldest_input, pipeline, text("result"), &oldest, &time)) {
    call.answers["oldest"] = std::to_string(oldest.number);
  }
  call(headwater_pipeline_finish, pipeline);
  pull_all(call, pipeline, mode != "off");
  call(headwater_pipeline_free, pipeline);
}

// ---- Stories ------------------------------------------------------------------------------------

class Allocations : public testing::TestWithParam<std::string> {
 protected:
  static void fail_each_under(std::string_view select) {
    const std::string sql = std::string(kTable).append(select);
    Trial unharmed;
    const std::string saved = push_and_save(unharmed, GetParam(), sql);
    fail_each_allocation([&](Trial& call) { push_and_save(call, GetParam(), sql); });
    fail_each_allocation([&](Trial& call) { restore_and_finish(call, GetParam(), sql, saved); });
  }
};

INSTANTIATE_TEST_SUITE_P(In, Allocations, testing::Values("off", "backward", "forward"),
                         [](const auto& mode) { return mode.param; });

TEST_P(Allocations, FailUnderAWindow) {
  fail_each_under("SELECT k, 6 / sum(v) n FROM HOP(t, ts, '4s', '8s') GROUP BY k, window_end");
}

TEST_P(Allocations, FailUnderAJoin) {
  fail_each_under(
      "SELECT a.v, b.k || '!' k FROM t a LEFT JOIN t b ON a.k = b.k "
      "AND b.ts BETWEEN a.ts + INTERVAL '1s' AND a.ts + INTERVAL '2s'");
}

TEST_P(Allocations, FailUnderLagAndSessions) {
  fail_each_under(
      "CREATE VIEW l AS SELECT ts, k, lag(v) OVER (PARTITION BY k ORDER BY ts) v FROM t;"
      "SELECT k, count(DISTINCT v) FROM SESSION(l, ts, '2s') GROUP BY k, window_end");
}

TEST_P(Allocations, FailUnderATracker) {
  const headwater_field fields[] = {{text("ts"), HEADWATER_TIMESTAMP},
                                    {text("k"), HEADWATER_TEXT},
                                    {text("v"), HEADWATER_BIGINT}};
  const headwater_stream streams[] = {{text("t"), fields, 3, HEADWATER_TABLE, 0},
                                      {text("sums"), fields + 2, 1, HEADWATER_VIEW, -1},
                                      {text("alerts"), fields + 2, 1, HEADWATER_OUTPUT, -1}};
  const headwater_value four = *Value(4);
  // A tracker stays usable after an error, so a result that then lacks a parent is no fault.
  const auto emit_and_finish = [&](Trial& call, headwater_tracker* tracker, headwater_handle parent,
                                   const char* name) {
    headwater_source output = 0;
    headwater_handle result = 0;
    headwater_explanation* why = nullptr;
    call(headwater_tracker_declare, tracker, &streams[2], 0, &output);
    if (call.code == 0 &&
        call(headwater_tracker_emit, tracker, output, 9, &four, 1, &parent, 1, nullptr, &result) &&
        result != 0 && call(headwater_tracker_why, tracker, result, &why)) {
      call.answers[name] = show_and_free(call, why);
    }
    call(headwater_handle_release, parent);
    call(headwater_handle_release, result);
    const bool is_whole = call.code == 0 && call(headwater_tracker_advance, tracker, 10);
    std::uint64_t leaked = 0;
    if (is_whole && call(headwater_tracker_finish, tracker, &leaked)) {
      call.answers["leaked"] = std::to_string(leaked);
    }
    call(headwater_tracker_free, tracker);
  };
  fail_each_allocation([&](Trial& call) {
    Surroundings here(call, GetParam());
    Surroundings there(call, GetParam());
    headwater_tracker* tracker = nullptr;
    headwater_tracker* importer = nullptr;
    call(headwater_tracker_open, here.options.get(), here.feed, &tracker);
    call(headwater_tracker_open, there.options.get(), there.feed, &importer);
    here.attach("feed");
    there.attach("the importer's feed");
    headwater_source table = 0;
    headwater_source sums = 0;
    call(headwater_tracker_declare, tracker, &streams[0], 0, &table);
    call(headwater_tracker_declare, tracker, &streams[1], 0, &sums);
    std::array<headwater_group*, 2> groups{};
    for (headwater_group*& group : groups) {
      call(headwater_group_new, &group);
      const Readings readings(0);
      std::array<headwater_handle, 3> inputs{};
      call(headwater_tracker_input_batch, tracker, table, &readings.batch, inputs.data());
      for (const headwater_handle input : inputs) call(headwater_group_collect, group, input);
    }
    call(headwater_group_merge, groups[0], groups[1]);
    headwater_handle pane = 0;
    headwater_handle sum = 0;
    headwater_handle imported = 0;
    call(headwater_tracker_seal, tracker, groups[0], &pane);
    for (headwater_group* group : groups) call(headwater_group_free, group);
    call(headwater_tracker_derive, tracker, sums, 5, &four, 1, &pane, 1, &sum);
    call(headwater_handle_release, pane);
    headwater_ancestry* ancestry = nullptr;
    if (call(headwater_tracker_export, tracker, &sum, 1, &ancestry)) {
      call(headwater_tracker_import, importer, ancestry->bytes, 1, &imported);
      call(headwater_ancestry_free, ancestry);
    }
    emit_and_finish(call, tracker, sum, "why");
    emit_and_finish(call, importer, imported, "why, imported");
  });
}

// The answer is the plan or the refusal.
void fail_each_while_opening(const std::string& sql) {
  fail_each_allocation([&](Trial& call) {
    headwater_options* options = nullptr;
    headwater_pipeline* pipeline = nullptr;
    call(headwater_options_new, &options);
    call(headwater_options_set_text, options, text("memory_limit"), text("64 MiB 64 KiB 64 bytes"));
    if (call(headwater_pipeline_open, text(sql), options, nullptr, &pipeline)) {
      call.answers["plan"] = view(headwater_pipeline_plan(pipeline));
    } else if (call.code == HEADWATER_INVALID_SQL) {
      call.answers["refusal"] = std::exchange(call.message, "");
      call.code = 0;
    }
    call(headwater_pipeline_free, pipeline);
    call(headwater_options_free, options);
  });
}

TEST(Opening, SurvivesEachFailure) {
  fail_each_while_opening(std::string(kTable) +
                          "SELECT sum(a.v + 1) FROM TUMBLE(t, ts, '1s') a GROUP BY window_end");
}

TEST(Opening, SurvivesEachFailureWhileItRefuses) {
  for (const char* sql : {"SELECT 'open", "SELECT FROM FROM", "SELECT k FROM nowhere"}) {
    fail_each_while_opening(sql);
  }
}

// cctz keeps what it has loaded, and so is first used here with a failure, and leaks are not told.
TEST(Opening, FindsATimeZoneAfterEachFailure) {
  const std::string sql = std::string(kTable) +
                          "SELECT window_start FROM TUMBLE(t, ts, '1 day', "
                          "time_zone => 'Asia/Tokyo') GROUP BY window_start";
  for (std::uint64_t nth = 1;; ++nth) {
    Trial call;
    headwater_pipeline* pipeline = nullptr;
    const bool has_failed = heap::with_failure(
        nth, false, [&] { call(headwater_pipeline_open, text(sql), nullptr, nullptr, &pipeline); });
    headwater_pipeline_free(pipeline);
    ASSERT_EQ(judge(call, {}), "") << nth;
    if (!has_failed) break;
  }
  Query query(sql);
  query.push({at(86'400), "a", 1});
  EXPECT_EQ(query.finish(), Lines{std::to_string(86'400 - 9 * 3'600)});
}

// The cells outgrow a message's first segment, and then a frame. Frames go over a bus of our own.
TEST(LargeEvents, SurviveEachFailure) {
  const std::string sql = std::string(kTable) + "SELECT v, ts FROM t";
  const std::string cells(490'000, 'k');
  fail_each_allocation([&](Trial& call) {
    Surroundings around(call, "forward");
    headwater_pipeline* pipeline = open_safely(sql, around);
    around.attach("frames");
    headwater_source source = 0;
    call(headwater_pipeline_open_source, pipeline, text("t"), 0, &source);
    for (const std::size_t size : {5'000, 490'000}) {
      const headwater_value row[] = {*Value(at(1)), *Value(std::string_view(cells.data(), size)),
                                     *Value(1)};
      call(headwater_pipeline_push_row, pipeline, source, row, 3);
    }
    call(headwater_pipeline_finish, pipeline);
    call(headwater_pipeline_free, pipeline);
    headwater_reader* decoder = nullptr;
    call(headwater_reader_new, nullptr, &decoder);
    headwater_frame frame{};
    while (call(headwater_reader_next_frame, around.reader, 0, &frame) && frame.bytes.size > 0 &&
           call(headwater_reader_put_frame, decoder, frame.bytes)) {
    }
    call(headwater_reader_free, std::exchange(around.reader, nullptr));
    read_to_end(call, decoder, "feed");
  });
}

void write_journal(Trial& call, const Scratch& folder) {
  Surroundings around(call, "forward");
  headwater_pipeline* pipeline = open_safely(std::string(kTable) + "SELECT k, v FROM t", around);
  headwater_source source = 0;
  const Readings readings(0);
  const bool is_written =
      call(headwater_feed_journal, around.feed, text(folder.path()), nullptr, nullptr) &&
      call(headwater_pipeline_open_source, pipeline, text("t"), 0, &source) &&
      call(headwater_pipeline_push, pipeline, source, &readings.batch, nullptr) &&
      call(headwater_pipeline_finish, pipeline);
  call(headwater_pipeline_free, pipeline);
  if (is_written) call.answers["why"] = show(Journal(folder.path()).why("result:3"));
}

TEST(Journals, SurviveEachFailureInWriting) {
  fail_each_allocation([](Trial& call) { write_journal(call, Scratch()); });
}

TEST(Journals, SurviveEachFailureInReading) {
  const Scratch folder;
  Trial unharmed;
  write_journal(unharmed, folder);
  fail_each_allocation([&](Trial& call) {
    headwater_reader* reader = nullptr;
    call(headwater_reader_open, text(folder.path()), nullptr, &reader);
    read_to_end(call, reader, "feed");
  });
  fail_each_allocation([&](Trial& call) {
    headwater_journal* journal = nullptr;
    headwater_explanation* why = nullptr;
    call(headwater_journal_open, text(folder.path()), nullptr, &journal);
    if (call(headwater_journal_why, journal, text("result:1"), &why)) {
      call.answers["why"] = show_and_free(call, why);
    }
    headwater_cursor* cursor = nullptr;
    const headwater_row* result = nullptr;
    if (call(headwater_journal_impact, journal, text("t:2"), nullptr, &cursor) &&
        call(headwater_cursor_next, cursor, &result) && call(headwater_cursor_why, cursor, &why)) {
      call.answers["impact"] = show_and_free(call, why);
    }
    call(headwater_cursor_free, cursor);
    call(headwater_journal_free, journal);
  });
}

// The results of a function of ours go out in Arrow's format, and come back in as rows.
TEST(FunctionsAndArrow, SurviveEachFailure) {
  const auto echo = [](std::uintptr_t, const headwater_batch* arguments, headwater_call* call) {
    headwater_call_return(call, arguments->columns, arguments->row_count);
  };
  static int unfinalized = 0;
  const headwater_type type = HEADWATER_TEXT;
  const headwater_function function{
      sizeof function, text("echo"), HEADWATER_SCALAR, type, &type, 1, 0, echo, [](std::uintptr_t) {
        --unfinalized;
      }};
  const std::string sql = std::string(kTable) + "SELECT ts, echo(k) k, v FROM t";
  fail_each_allocation([&](Trial& call) {
    Surroundings around(call, "backward");
    ++unfinalized;
    if (!call(headwater_options_add_function, around.options.get(), &function)) return;
    headwater_pipeline* pipeline = open_safely(sql, around);
    headwater_source source = 0;
    call(headwater_pipeline_open_source, pipeline, text("t"), 0, &source);
    const Readings readings(0);
    call(headwater_pipeline_push, pipeline, source, &readings.batch, nullptr);
    const headwater_results* results = nullptr;
    ArrowSchema schema{};
    ArrowArray array{};
    if (call(headwater_pipeline_pull, pipeline, &results) &&
        call(headwater_results_to_arrow, results, &schema, &array)) {
      call(headwater_pipeline_push_arrow, pipeline, source, &schema, &array, nullptr);
      call(schema.release, &schema);
      call(array.release, &array);
      pull_all(call, pipeline, true);
    }
    call(headwater_pipeline_free, pipeline);
  });
  EXPECT_EQ(unfinalized, 0);
}

}  // namespace
}  // namespace headwater::test
