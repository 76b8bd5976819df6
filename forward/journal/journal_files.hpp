#pragma once

#include <memory>
#include <optional>
#include <span>

#include "forward/journal/indexer.hpp"
#include "forward/journal/resumption.hpp"
#include "forward/journal/retention.hpp"
#include "forward/journal/segment_writer.hpp"
#include "forward/live/live_graph.hpp"
#include "runtime/base/options.hpp"

namespace hw {

// How much of a pipeline's calls to keep: at least so much event time, within so many bytes.
struct RecordingLimits {
  Duration duration = 0;
  std::uint64_t bytes = 0;  // 0 for no bound
};

struct JournalSettings {
  static JournalSettings from(const Options& options);

  std::uint64_t segment_bytes = std::uint64_t{64} << 20;
  Retention retention;
  std::optional<RecordingLimits> recording;
  bool sync_every_frame = false;
  std::unique_ptr<Disk> disk;
  std::optional<FeedPosition> resume_from;
};

// Lays one run's frames out in segments, each of which opens with a snapshot.
class JournalFiles {
 public:
  JournalFiles(const std::string& directory, const RunId& run, JournalSettings settings);
  ~JournalFiles();

  const std::string& directory() const { return directory_; }
  const std::string& notice() const { return notice_; }
  const std::optional<RunId>& predecessor() const { return predecessor_; }
  Resumption take_resumption() { return std::move(resumption_); }

  void append(std::span<const FramePtr> frames);
  void sync();
  bool has_frames() const { return next_sequence_ > 1; }
  bool is_synced() const { return !segment_ || segment_->is_synced(); }

  // When retention next has work to do, and that work. Frames from `needed` on are spared.
  Deadline next_retention() const { return next_retention_; }
  void enforce_retention(std::uint64_t needed);

 private:
  void open_segment(std::uint64_t number);
  std::string begin();
  void roll();
  void write_snapshot();
  void write(std::span<const FramePtr> frames);
  bool is_stream_copy_due(const Frame& next) const;
  void write_stream_copy();

  std::string directory_;
  RunId run_;
  JournalSettings settings_;
  WriterLock lock_;
  std::string notice_;
  std::optional<RunId> predecessor_;
  Resumption resumption_;

  LiveGraph graph_;
  std::uint64_t next_sequence_ = 1;
  std::uint64_t sync_mark_ = 0;
  bool can_roll_ = false;

  std::optional<SegmentWriter> segment_;  // none until a resumed run has something new
  std::optional<Indexer> indexer_;
  std::uint64_t room_ = 0;              // for more frames in this segment
  std::uint64_t frame_bytes_ = 0;       // in this segment, with those that wait to be written
  std::uint64_t next_stream_copy_ = 0;  // is due at so many
  std::size_t streams_copied_ = 0;
  Deadline roll_by_;
  Deadline next_retention_;
};

}  // namespace hw
