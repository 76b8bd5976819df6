#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <sstream>
#include <thread>

#include "forward/journal/segment_reader.hpp"
#include "tests/integration/feed/client.hpp"
#include "tests/support/checkout.hpp"

namespace hw::test {
namespace {

class Child {
 public:
  // Its standard output goes to the file `output`.
  Child(Lines arguments, const std::string& output) {
    std::vector<char*> pointers;
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    pointers.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, output.c_str(), O_WRONLY | O_CREAT, 0600);
    const int error = posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) fail_system(error, "run", arguments[0]);
  }

  ~Child() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    wait();
  }

  int wait() {
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return status;
  }

 private:
  pid_t id_ = 0;
};

// The process that the next test kills.
TEST(Writer, DISABLED_RunsUntilKilled) {
  const std::string folder = std::getenv("HEADWATER_FOLDER");
  const int seed = from_environment("HEADWATER_SEED", 1);
  TestFeed feed;
  feed.journal(folder + "/journal",
               {{"segment_size", "256KiB"}, {"io_uring", seed % 2 == 0 ? "1" : "0"}});
  feed.serve({}, "ipc://" + folder + "/feed");
  ASSERT_TRUE(feed.wait_for(1));
  Story story(feed.listener(), seed);
  for (int i = 1; i < 20'000; ++i) story.chapter(20, i % 50 == 0 ? 600'000 : 0);
}

TEST(Writer, KillingItLosesNoFrameThatASubscriberHasSeen) {
  for (int seed = 1; seed <= from_environment("HEADWATER_KILLS", 6); ++seed) {
    SCOPED_TRACE(seed);
    const Folder folder;
    const std::string journal = folder / "journal";
    std::mt19937 random(seed);
    auto subscriber = Transcript::open("ipc://" + folder / "feed");
    std::vector<std::string> seen;
    const auto take = [&](Duration timeout) {
      const headwater_text bytes = subscriber.next_frame(timeout).bytes;
      if (bytes.size > 0) seen.emplace_back(bytes.data, bytes.size);
      return bytes.size > 0;
    };
    {
      setenv("HEADWATER_FOLDER", folder.path().c_str(), 1);
      setenv("HEADWATER_SEED", std::to_string(seed).c_str(), 1);
      const Child writer(
          {"/proc/self/exe", "--gtest_also_run_disabled_tests", "--gtest_filter=*RunsUntilKilled"},
          folder / "log");
      for (auto count = 1 + random() % 120; count > 0; --count) ASSERT_TRUE(take(kPatience));
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    }
    while (take(5 * kMillisecond)) {
    }

    auto frames = Transcript::open(journal);
    for (const std::string& frame : seen) {
      const headwater_text bytes = frames.next_frame().bytes;
      ASSERT_TRUE(std::string_view(bytes.data, bytes.size) == frame);
    }
    auto before = Transcript::open(journal);
    ASSERT_TRUE(fails_with(Code::io, "writer stopped or died", [&] { before.read_to_end(); }));
    TestFeed nowhere;
    Story story(nowhere.listener(), seed);
    for (int i = 1; story.lines().size() < before.lines.size(); ++i) {
      story.chapter(20, i % 50 == 0 ? 600'000 : 0);
    }
    ASSERT_TRUE(std::equal(before.lines.begin(), before.lines.end(), story.lines().begin()));

    const std::string run = list_runs(journal).at(0).hex();
    TestFeed().journal(journal);
    auto repaired = Transcript::open(journal, {{"run", run}});
    ASSERT_TRUE(fails_with(Code::io, "writer stopped or died", [&] { repaired.read_to_end(); }));
    ASSERT_TRUE(repaired.lines == before.lines);
  }
}

class Python : public testing::Test {
 protected:
  void SetUp() override {
    if (python_ == nullptr) GTEST_SKIP() << "HEADWATER_PYTHON names no interpreter";
  }

  Lines command(const std::string& endpoint) const {
    return {python_, headwater::test::in_checkout("examples/python/subscriber.py"),
            headwater::test::in_checkout("forward/headwater.capnp"), endpoint};
  }

  // Each result and each of its inputs must be a line that begins with its id and first cells.
  void expect_results(const Lines& results, std::istream& output) const {
    std::string line;
    for (std::string result : results) {
      result.replace(0, std::strlen("result"), "|");
      std::istringstream words(result);
      for (std::string word, id, at, meter; words >> word;) {
        if (word != "|" || !(words >> id) || id.starts_with("hourly")) continue;
        std::string start = (id.starts_with("alerts") ? "" : "  ") + id.substr(0, id.find('@'));
        if (!id.starts_with("meters") && words >> at >> meter) {
          start += fmt::format(" at={} meter={}", at, meter == "null" ? "None" : meter);
        }
        ASSERT_TRUE(std::getline(output, line));
        ASSERT_EQ(line.substr(0, start.size() + 1), start + " ");
      }
    }
    ASSERT_TRUE(std::getline(output, line));
    EXPECT_EQ(line, "end");
  }

  const char* python_ = std::getenv("HEADWATER_PYTHON");
  const Folder folder_;
  const std::string output_ = folder_ / "output";
  TestFeed feed_;
};

TEST_F(Python, ReadsAServedFeed) {
  Child python(command(feed_.serve({{"lossless", "true"}, {"buffer_size", "64KiB"}})), output_);
  ASSERT_TRUE(feed_.wait_for(1));
  Story story(feed_.listener());
  story.chapters(100);
  story.chapter(3, 600'000);
  story.finish();
  EXPECT_TRUE(feed_.drain());
  ASSERT_EQ(python.wait(), 0);
  std::istringstream output(read_file(output_));
  expect_results(starting_with(story.lines(), "result"), output);
  EXPECT_NE(output.str().find("note='" + std::string(600'000, 'x') + "'"), std::string::npos);
}

TEST_F(Python, JoinsAPublishedFeedInMidRun) {
  Lines arguments = command(feed_.publish({{"snapshot_every", "50ms"}}));
  arguments.emplace_back("--published");
  Story story(feed_.listener());
  story.chapters(5);
  const auto live = std::ranges::count(story.snapshot_line(), '|');
  ASSERT_TRUE(feed_.drain());
  Child python(arguments, output_);
  ASSERT_TRUE(eventually([&] { return read_file(output_).ends_with('\n'); }));
  story.chapters(20);
  story.finish();
  ASSERT_EQ(python.wait(), 0);
  std::istringstream output(read_file(output_));
  std::string first;
  std::getline(output, first);
  EXPECT_EQ(first, fmt::format("snapshot of {} live inputs", live));
  const Lines results = starting_with(story.lines(), "result");
  expect_results({results.begin() + 5, results.end()}, output);
}

}  // namespace
}  // namespace hw::test
