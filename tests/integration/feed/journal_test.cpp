#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <thread>

#include "capi/src/feed/handle.hpp"
#include "forward/journal/segment_reader.hpp"
#include "forward/wire/frame_writer.hpp"
#include "tests/integration/feed/client.hpp"

namespace hw::test {
namespace {

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

std::vector<SegmentReader::Record> records_of(const Segment& segment) {
  std::vector<SegmentReader::Record> records;
  auto reader = SegmentReader::open(segment);
  for (auto record = reader->next(); record.frame; record = reader->next()) {
    records.push_back(record);
  }
  return records;
}

class JournalTest : public testing::Test {
 protected:
  Lines write(int chapters, const Settings& settings = {}, unsigned seed = 1,
              std::size_t rows = 5) {
    TestFeed feed;
    notice_ = feed.journal(directory_, settings);
    Story story(feed.listener(), seed);
    story.chapters(chapters, rows);
    story.finish();
    return story.lines();
  }

  std::vector<Segment> segments() const { return list_segments(directory_); }

  void flip(const Segment& segment, std::uint64_t offset) const {
    std::string bytes = read_file(segment.path);
    bytes[offset] ^= 0x10;
    write_file(segment.path, bytes);
  }

  const Folder folder_;
  const std::string directory_ = folder_ / "a/journal";
  std::string notice_;
};

TEST_F(JournalTest, ReadsBackAcrossSegmentsAndIsPrivate) {
  const Lines lines = write(45, {{"segment_size", "8KiB"}});
  EXPECT_EQ(notice_, "");
  EXPECT_EQ(Transcript::open(directory_).read_to_end(), lines);
  ASSERT_GT(segments().size(), 3U);
  for (const std::string& path : {directory_, directory_ + "/lock", segments()[1].path}) {
    struct stat file {};
    ASSERT_EQ(stat(path.c_str(), &file), 0);
    EXPECT_EQ(file.st_mode & 077, 0U) << path;
  }
}

TEST_F(JournalTest, SegmentsNeverBeginInsideAnEvent) {
  TestFeed feed;
  feed.journal(directory_, {{"segment_size", "1"}});
  Story story(feed.listener());
  story.chapter(2, 1'200'000);
  story.chapters(3);
  story.finish();
  for (const Segment& segment : segments()) {
    const Settings at{{"run", segment.run.hex()},
                      {"sequence", std::to_string(segment.first_sequence + 1)}};
    EXPECT_TRUE(rejoins(Transcript::open(directory_, at).read_to_end(), story.lines()));
  }
  EXPECT_GT(segments().size(), 2U);
}

TEST_F(JournalTest, IsFollowedLiveFromBeforeItExists) {
  auto reader = Transcript::open(directory_);
  EXPECT_FALSE(reader.read(0));
  Lines lines;
  std::thread writer([&] { lines = write(200, {{"segment_size", "64KiB"}}); });
  EXPECT_NO_THROW(reader.read_to_end());
  writer.join();
  EXPECT_EQ(reader.lines, lines);
}

TEST_F(JournalTest, StartsNowOrAtASequence) {
  TestFeed feed;
  feed.journal(directory_, {{"segment_size", "8KiB"}});
  Story story(feed.listener());
  story.chapters(11);
  const std::string before_12 = story.snapshot_line();
  ASSERT_TRUE(feed.drain());
  auto now = Transcript::open(directory_, {{"from", "now"}});
  now.read_available();
  story.chapters(10);
  story.finish();
  auto placed = Transcript::open(directory_, {{"run", now.run}, {"sequence", "13"}});
  for (Transcript* reader : {&now, &placed}) {
    EXPECT_TRUE(rejoins(reader->read_to_end(), story.lines()));
    EXPECT_EQ(starting_with(reader->lines, "snapshot"), Lines{before_12});
    EXPECT_EQ(starting_with(reader->lines, "result").size(), 10U);
    EXPECT_TRUE(reader->gaps.empty());
  }
}

TEST_F(JournalTest, HoldsOneRunAfterAnother) {
  const Lines first = write(3, {}, 1);
  const Lines second = write(4, {}, 2);
  TestFeed().journal(directory_);  // never began
  const auto runs = list_runs(directory_);
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(Transcript::open(directory_).read_to_end(), second);
  EXPECT_EQ(Transcript::open(directory_, {{"run", runs[0].hex()}}).read_to_end(), first);
  EXPECT_TRUE(fails_with(Code::not_found, "has no run", [&] {
    Transcript::open(directory_, {{"run", RunId().hex()}}).read();
  }));
}

TEST_F(JournalTest, HasOneWriterAndTellsWhenItHasGone) {
  auto feed = std::make_unique<TestFeed>();
  feed->journal(directory_);
  EXPECT_TRUE(fails_with(Code::io, "already has a writer", [&] { write(1); }));
  Story story(feed->listener());
  story.chapters(3);
  ASSERT_TRUE(feed->drain());
  auto reader = Transcript::open(directory_);
  EXPECT_EQ(reader.read_available(), story.lines());
  feed.reset();
  EXPECT_TRUE(fails_with(Code::io, "writer stopped or died", [&] { reader.read(); }));
  TestFeed successor;
  successor.journal(directory_);
  EXPECT_TRUE(fails_with(Code::io, "writer stopped or died", [&] { reader.read(); }));
}

// A program's child has copies of its descriptors until it execs, if it ever does.
TEST_F(JournalTest, IsNotKeptLockedByAChildOfItsWriter) {
  auto feed = std::make_unique<TestFeed>();
  feed->journal(directory_);
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(sleep(kPatience / kSecond)));
  ASSERT_GT(child, 0);
  feed.reset();
  EXPECT_FALSE(has_writer(directory_));
  EXPECT_NO_THROW(write(1));
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

TEST_F(JournalTest, RetainsBySize) {
  const Lines lines = write(150, {{"retain_size", "64KiB"}});
  std::uintmax_t total = 0;
  for (const Segment& segment : segments()) total += std::filesystem::file_size(segment.path);
  EXPECT_LT(total, 88U << 10);
  EXPECT_GT(total, 32U << 10);
  auto oldest = Transcript::open(directory_);
  EXPECT_TRUE(rejoins(oldest.read_to_end(), lines));
  EXPECT_TRUE(oldest.gaps.empty());
  auto too_early = Transcript::open(directory_, {{"run", oldest.run}, {"sequence", "2"}});
  EXPECT_TRUE(rejoins(too_early.read_to_end(), lines));
  EXPECT_EQ(too_early.missed, segments()[0].first_sequence - 2);
}

TEST_F(JournalTest, RetainsByAgeAlsoWhileIdle) {
  TestFeed feed;
  feed.journal(directory_, {{"retain_age", "50ms"}});
  Story story(feed.listener());
  story.chapters(5);
  ASSERT_TRUE(eventually([&] { return segments().at(0).first_sequence == 7; }));
  auto reader = Transcript::open(directory_);
  EXPECT_EQ(starting_with(reader.read_available(), "snapshot"), Lines{story.snapshot_line()});
  EXPECT_TRUE(starting_with(reader.lines, "result").empty());
}

TEST_F(JournalTest, TruncationAtEveryByteYieldsTheWholeFramesBeforeIt) {
  write(2, {}, 1, 2);
  const Segment segment = segments().at(0);
  const std::string whole = read_file(segment.path);
  const auto records = records_of(segment);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    write_file(segment.path, whole.substr(0, size));
    auto reader = Transcript::open(directory_, {{"frame_version", "2"}});
    for (const auto& record : records) {
      if (record.offset + sizeof(RecordHeader) + record.frame->bytes().size() > size) break;
      const headwater_text bytes = reader.next_frame(0).bytes;
      ASSERT_EQ(std::string_view(bytes.data, bytes.size), record.frame->bytes()) << size;
    }
    ASSERT_TRUE(fails_with(Code::io, "no end", [&] { reader.next_frame(0); })) << size;
  }
}

TEST_F(JournalTest, ATornTailIsCutOnOpeningAndReported) {
  write(3);
  const Segment segment = segments().at(0);
  const std::uint64_t offset = records_of(segment).at(2).offset;
  write_file(segment.path, read_file(segment.path).substr(0, offset + 50));
  EXPECT_TRUE(fails_with(Code::io, "torn tail of 50 bytes",
                         [&] { Transcript::open(directory_).read_to_end(); }));
  const Lines lines = write(2);
  EXPECT_EQ(notice_,
            fmt::format("cut a torn tail of 50 bytes from {} at offset {}", segment.path, offset));
  EXPECT_EQ(read_file(segment.path).size(), offset);
  EXPECT_EQ(Transcript::open(directory_).read_to_end(), lines);
}

TEST_F(JournalTest, DamageIsAGapAndWhatDoesNotDependOnItIsRead) {
  const Lines lines = write(40);
  const Segment segment = segments().at(0);
  const std::uint64_t offset = records_of(segment).at(9).offset;
  flip(segment, offset + 100);
  auto reader = Transcript::open(directory_);
  const Lines results = starting_with(reader.read_to_end(), "result");
  EXPECT_TRUE(has(reader.gaps.at(0), segment.path)) << reader.gaps[0];
  EXPECT_TRUE(has(reader.gaps[0], fmt::format("offset {}; frame 10 was missed", offset)));
  EXPECT_EQ(reader.missed, 1U);
  EXPECT_GT(results.size(), 30U);
  for (const std::string& result : results) EXPECT_EQ(std::ranges::count(lines, result), 1);

  write(1);
  EXPECT_TRUE(has(notice_, fmt::format("offset {}", offset)));
  EXPECT_EQ(records_of(segment).size(), 42U);
}

TEST_F(JournalTest, DamageAnywhereIsReportedAndTheNextSegmentIsExact) {
  const Lines lines = write(20, {{"segment_size", "4KiB"}}, 1, 2);
  const Segment segment = segments().at(1);
  ASSERT_GT(segments().size(), 2U);
  const std::string whole = read_file(segment.path);
  for (std::size_t offset = 0; offset < whole.size(); offset += 13) {
    flip(segment, offset);
    auto reader = Transcript::open(directory_);
    reader.read_to_end();
    ASSERT_TRUE(has(reader.gaps.at(0), segment.path)) << offset;
    std::erase(reader.lines, "gap");
    ASSERT_TRUE(reader.missed == 0 ? reader.lines == lines : rejoins(reader.lines, lines))
        << offset;
    write_file(segment.path, whole);
  }
  std::filesystem::remove(segment.path);
  auto reader = Transcript::open(directory_);
  EXPECT_TRUE(rejoins(reader.read_to_end(), lines));
  EXPECT_EQ(reader.missed, segments()[1].first_sequence - segment.first_sequence);
}

TEST_F(JournalTest, DamageToTheStreamsLosesNoRows) {
  const Lines lines = write(40);
  const Segment segment = segments().at(0);
  flip(segment, 100);
  auto reader = Transcript::open(directory_);
  EXPECT_EQ(starting_with(reader.read_to_end(), "result"), starting_with(lines, "result"));
  EXPECT_EQ(reader.gaps.size(), 1U);

  // With the first copy of them gone too, only the rows that lay there are lost.
  write_file(segment.path, read_file(segment.path).replace(0, 2048, 2048, '\0'));
  auto later = Transcript::open(directory_);
  EXPECT_GT(starting_with(later.read_to_end(), "result").size(), 25U);
}

TEST_F(JournalTest, DamageToTheStreamsOfTheOldestSnapshotLosesNoRows) {
  write(40, {{"segment_size", "8KiB"}});
  std::filesystem::remove(segments().at(0).path);
  const Lines results = starting_with(Transcript::open(directory_).read_to_end(), "result");
  flip(segments().at(0), 100);
  EXPECT_EQ(starting_with(Transcript::open(directory_).read_to_end(), "result"), results);
}

TEST_F(JournalTest, ALaterFormatIsRefusedAndLeftAlone) {
  write(1);
  const Segment segment = segments().at(0);
  const SegmentHeader header{.version = 3, .inverted_version = ~3U};
  const std::string later =
      std::string(reinterpret_cast<const char*>(&header), sizeof header) + "?";
  write_file(segment.path, later);
  EXPECT_TRUE(
      fails_with(Code::unsupported, "version 3", [&] { Transcript::open(directory_).read(); }));
  EXPECT_TRUE(fails_with(Code::unsupported, "version 3", [&] { write(1); }));
  EXPECT_EQ(read_file(segment.path), later);
}

TEST_F(JournalTest, PlainWritesGiveTheSameFilesAsIoUring) {
  if (!uring_disk()) GTEST_SKIP() << "io_uring is not available";
  std::vector<FramePtr> frames;
  FrameWriter writer({}, [&](const FramePtr& frame) { frames.push_back(frame); });
  Story(writer).chapters(700, 1);  // more pieces than one call can write
  std::vector<std::string> contents;
  for (const auto make_disk : {plain_disk, uring_disk}) {
    const Folder folder;
    JournalFiles(folder.path(), {}, {.disk = make_disk()}).append(frames);
    contents.push_back(read_file(list_segments(folder.path()).at(0).path));
    EXPECT_EQ(records_of(list_segments(folder.path())[0]).size(), frames.size());
  }
  EXPECT_TRUE(contents[0] == contents[1]);
}

struct Faults {
  std::int64_t room = INT64_MAX;
  int write_error = ENOSPC;
  std::int64_t most_at_once = INT64_MAX;
  std::atomic<int> sync_error = 0;
  std::atomic<int> syncs = 0;
  std::atomic<bool> is_dirty = false;
};

class FaultyDisk final : public Disk {
 public:
  explicit FaultyDisk(Faults& faults) : faults_(faults) {}

  std::int64_t write(int file, std::span<const iovec> pieces, std::uint64_t offset) override {
    if (faults_.room == 0) return -faults_.write_error;
    if (++writes_ % 7 == 0) return -EINTR;
    iovec piece = pieces[0];
    piece.iov_len = std::min({std::int64_t(piece.iov_len), faults_.room, faults_.most_at_once});
    faults_.room -= std::int64_t(piece.iov_len);
    faults_.is_dirty = true;
    return disk_->write(file, {&piece, 1}, offset);
  }

  // Like a real one, it fails only once.
  int sync(int /*file*/) override {
    faults_.is_dirty = false;
    ++faults_.syncs;
    return -faults_.sync_error.exchange(0);
  }

 private:
  Faults& faults_;
  std::unique_ptr<Disk> disk_ = plain_disk();
  int writes_ = 0;
};

class FaultTest : public JournalTest {
 protected:
  void open(TestFeed& feed, bool sync_every_frame = false) {
    feed.get()->feed->open_journal(directory_, {.segment_bytes = 4096,
                                                .sync_every_frame = sync_every_frame,
                                                .disk = std::make_unique<FaultyDisk>(faults_)});
  }

  Faults faults_;
};

TEST_F(FaultTest, ShortWritesAreCompleted) {
  faults_.most_at_once = 11;
  TestFeed feed;
  open(feed);
  Story story(feed.listener());
  story.chapters(10);
  story.finish();
  EXPECT_EQ(Transcript::open(directory_).read_to_end(), story.lines());
}

TEST_F(FaultTest, AFailedWriteIsAnErrorAndNoOneSeesWhatWasNotWritten) {
  for (int room = 20; room < 12'000; room += 701) {
    faults_.room = room;
    faults_.write_error = room % 2 == 0 ? ENOSPC : EIO;
    const std::string reason = room % 2 == 0 ? "No space left" : "Input/output error";
    auto feed = std::make_unique<TestFeed>();
    open(*feed);
    auto seen = Transcript::attach(*feed);
    Story story(feed->listener());
    EXPECT_TRUE(fails_with(Code::io, reason, [&] { story.chapters(50); }));
    EXPECT_TRUE(fails_with(Code::io, reason, [&] { story.finish(); }));
    EXPECT_TRUE(fails_with(Code::io, reason, [&] { feed->drain(); }));
    seen.read_available();
    feed.reset();
    EXPECT_TRUE(fails_with(Code::io, reason, [&] { seen.read(); }));
    auto written = Transcript::open(directory_);
    EXPECT_TRUE(fails_with(Code::io, "no end", [&] { written.read_to_end(); }));
    // The streams have a frame of their own, which goes to the disk with the first rows.
    if (seen.lines.empty())
      std::erase_if(written.lines, [](auto& line) { return line.starts_with("stream"); });
    EXPECT_EQ(written.lines, seen.lines);
  }
}

TEST_F(FaultTest, AFailedSyncIsAnErrorForGood) {
  TestFeed feed;
  open(feed);
  Story story(feed.listener());
  faults_.sync_error = EIO;
  EXPECT_TRUE(fails_with(Code::io, "cannot sync", [&] { story.finish(); }));
  EXPECT_TRUE(fails_with(Code::io, "cannot sync", [&] { feed.drain(); }));
}

TEST_F(FaultTest, SyncsUnaskedAndThenRests) {
  TestFeed feed;
  open(feed);
  auto reader = Transcript::attach(feed);
  Story(feed.listener()).chapter();
  ASSERT_TRUE(eventually([&] { return !faults_.is_dirty; }));
  ASSERT_TRUE(feed.drain());
  const int syncs = faults_.syncs;
  ASSERT_TRUE(feed.drain());
  EXPECT_EQ(faults_.syncs, syncs);
}

TEST_F(FaultTest, CanSyncBeforeAnyoneSeesAFrame) {
  TestFeed feed;
  open(feed, /*sync_every_frame=*/true);
  auto reader = Transcript::attach(feed);
  Story story(feed.listener());
  for (int i = 0; i < 5; ++i) {
    story.chapter();
    EXPECT_EQ(reader.read_available(), story.lines());
    EXPECT_FALSE(faults_.is_dirty);
  }
}

}  // namespace
}  // namespace hw::test
