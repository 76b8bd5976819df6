#pragma once

#include <functional>

#include "forward/recording/recorded_calls.hpp"
#include "forward/recording/recording_file.hpp"
#include "forward/wire/frame.hpp"
#include "runtime/executor/executor.hpp"

// A run's recording is a series of PARTS, one to a file. Each opens with the query and all its
// state, and so can be run again without the earlier ones.
namespace hw {

struct RecordingPart {
  std::string path;
  std::uint64_t number = 0;
  std::uint64_t first_position = 0;
  std::uint64_t changes = 0;     // how often the query had been changed
  Time latest_before = kNoTime;  // the furthest that any table had come at its start

  std::uint64_t end_position = 0;
  TimeRange times = TimeRange::none();  // of the rows that were offered, rejected ones too
  std::uint64_t bytes = 0;
  std::string damage{};  // which ends it early
  bool is_closed = false;
};

// The parts [first, end), with no call missing between them.
struct RecordedStretch {
  std::size_t first = 0;
  std::size_t end = 0;
};

// The parts of one run as they stood when they were listed.
class Recording {
 public:
  Recording(const std::string& directory, const RunId& run);

  static std::string path_of(const std::string& directory, const RunId& run, std::uint64_t number);
  // An empty file, which says that the run was resumed without a recording after its last part.
  static std::string path_of_break(const std::string& directory, const RunId& run);

  // Throws Code::not_found if there are none.
  void require_parts() const;
  // If the part's own copy is damaged, that of another with the same query.
  sql::QueryText query_of(std::size_t part) const;
  // Oldest first.
  std::vector<RecordedStretch> stretches() const;
  // The event times of which a stretch has all the rows.
  TimeRange times_of(RecordedStretch stretch) const;
  // Throws Code::not_found, or Code::corrupt if it has damage, and says what it does cover.
  [[noreturn]] void fail_uncovered(std::string_view problem) const;

  std::vector<RecordingPart> parts;
  std::vector<std::string> unused_files;  // unreadable, or replaced by what a resumed run did again
  std::uint64_t last_number = 0;
  bool is_broken_off = false;
  // For whoever knows how far the run came, so that a recording that stops short is noticed.
  Time run_watermark = kNoTime;
  // Optional. It hears what share of a replay is done, and may throw to end it.
  std::function<void(double)> on_progress;

 private:
  std::string directory_;
  std::string damage_;
};

// Writes the blocks that open a part.
void write_part_start(RecordingFileWriter& file, const RecordingPart& part,
                      engine::Executor& executor);

class PartReader {
 public:
  explicit PartReader(const RecordingPart& part);

  const sql::QueryText& query() const { return query_; }
  // Optional, and only before `next`. The executor is fresh, and has that query.
  void load_state(engine::Executor& executor);
  // Null after the last.
  const RecordedCall* next();
  std::uint64_t position() const { return position_; }

 private:
  RecordingFileReader file_;
  std::optional<RecordingBlock> block_;  // the next to be read
  sql::QueryText query_;
  std::uint64_t position_;
  std::uint64_t block_end_;
  const std::uint64_t end_;
  std::optional<ArrayReader> calls_;
  RecordedCall call_;
};

}  // namespace hw
