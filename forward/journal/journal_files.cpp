#include "forward/journal/journal_files.hpp"

#include <unistd.h>

#include "forward/journal/index_file.hpp"
#include "forward/journal/stream_copies.hpp"
#include "forward/journal/sync_marks.hpp"
#include "runtime/base/error.hpp"

namespace hw {
namespace {

// Retention deletes whole segments, so each spans at most this part of what is kept.
constexpr int kSegmentsKept = 4;
// Copies of the streams lie ever further apart, so that no one spot of damage takes them all.
constexpr std::uint64_t kLeastStreamCopyDistance = 8 << 10;
constexpr std::uint64_t kStreamCopyGrowth = 8;

}  // namespace

JournalSettings JournalSettings::from(const Options& options) {
  options.allow_only({"segment_size", "retain_size", "retain_age", "sync_every_frame", "io_uring",
                      "record", "record_size"});
  JournalSettings settings;
  if (options.has("record")) {
    settings.recording = {options.duration("record", 0),
                          static_cast<std::uint64_t>(options.bytes("record_size", 0))};
    if (settings.recording->duration == 0) fail(Code::invalid_option, "option record cannot be 0");
  } else if (options.has("record_size")) {
    fail(Code::invalid_option, "option record_size needs the option record");
  }
  settings.retention.bytes = options.bytes("retain_size", 0);
  settings.retention.age = options.duration("retain_age", 0);
  if (settings.retention.bytes != 0) {
    settings.segment_bytes =
        std::min(settings.segment_bytes, settings.retention.bytes / kSegmentsKept + 1);
  }
  settings.segment_bytes = options.bytes("segment_size", std::int64_t(settings.segment_bytes));
  if (settings.segment_bytes == 0) fail(Code::invalid_option, "option segment_size cannot be 0");
  settings.sync_every_frame = options.flag("sync_every_frame", false);
  if (options.flag("io_uring", true)) settings.disk = uring_disk();
  if (!settings.disk) settings.disk = plain_disk();
  return settings;
}

JournalFiles::JournalFiles(const std::string& directory, const RunId& run, JournalSettings settings)
    : directory_(absolute_path(directory)),
      run_(run),
      settings_(std::move(settings)),
      lock_(directory_) {
  next_retention_ = Deadline::max();
  if (settings_.resume_from) resumption_ = read_resumption(directory_, *settings_.resume_from);
  next_sequence_ = resumption_.next_sequence;
  if (next_sequence_ == 1) {
    notice_ = begin();
    predecessor_ = latest_run(directory_);
    return;
  }
  // The files stay as they are for now, as the pipeline may yet find that its input has changed.
  notice_ = resumption_.notice;
  sync_path(list_segments(directory_).back().path);
  for (const FramePtr& frame : resumption_.opening_frames) graph_.apply(frame);
}

// Returns what had to be repaired.
std::string JournalFiles::begin() {
  // Numbers are not used twice, even if the repair deletes a segment that a reader has open.
  const auto segments = list_segments(directory_);
  std::string notice = repair_journal(directory_);
  // A resumed run makes again whatever had been cut off its end.
  remove_sync_marks(directory_, [&](const RunId& run) { return run == run_; });
  open_segment(segments.empty() ? 1 : segments.back().number + 1);
  if (next_sequence_ > 1) write_snapshot();
  return notice;
}

// A run that never began must not hide the one before it.
JournalFiles::~JournalFiles() {
  if (next_sequence_ == 1 && segment_) unlink(segment_->segment().path.c_str());
}

void JournalFiles::append(std::span<const FramePtr> frames) {
  if (!segment_) begin();
  if (next_sequence_ == 1) next_retention_ = Clock::now();
  std::size_t written = 0;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Frame& frame = *frames[i];
    const bool must_roll = room_ == 0 && can_roll_ && !frame.is_end;
    if (must_roll || is_stream_copy_due(frame)) {
      write(frames.subspan(written, i - written));
      written = i;
      if (must_roll) roll();
      write_stream_copy();
    }
    graph_.apply(frames[i]);
    frame_bytes_ += frame.bytes().size();
    room_ -= std::min<std::uint64_t>(room_, sizeof(RecordHeader) + frame.bytes().size());
    next_sequence_ = frame.sequence + 1;
    can_roll_ = frame.pieces_to_come == 0 && !frame.is_end;
  }
  write(frames.subspan(written));
  if (settings_.sync_every_frame) segment_->sync();
  if (!frames.empty() && frames.back()->is_end) save_index(segment_->segment(), indexer_->index());
}

void JournalFiles::sync() {
  if (!segment_) return;
  segment_->sync();
  if (next_sequence_ == 1 || next_sequence_ == sync_mark_) return;
  move_sync_mark(directory_, run_, std::exchange(sync_mark_, next_sequence_), next_sequence_);
}

void JournalFiles::enforce_retention(std::uint64_t needed) {
  const Retention& retention = settings_.retention;
  if (can_roll_ && Clock::now() >= roll_by_) roll();
  next_retention_ =
      retention.age == 0
          ? Deadline::max()
          : deadline_after(std::clamp(retention.age / 16, 10 * kMillisecond, kMinute));
  if (retention.bytes == 0 && retention.age == 0) return;
  sync();  // the snapshot that takes the place of what goes
  apply_retention(directory_, retention, needed);
}

void JournalFiles::open_segment(std::uint64_t number) {
  segment_.emplace(name_segment(directory_, number, run_, next_sequence_), *settings_.disk);
  indexer_.emplace();
  sync_path(directory_);
  const Duration age = settings_.retention.age;
  roll_by_ = age == 0 ? Deadline::max() : deadline_after(age / kSegmentsKept);
  room_ = settings_.segment_bytes;
  can_roll_ = false;
  frame_bytes_ = next_stream_copy_ = streams_copied_ = 0;
}

void JournalFiles::roll() {
  sync();
  save_index(segment_->segment(), indexer_->index());
  open_segment(segment_->segment().number + 1);
  write_snapshot();
}

void JournalFiles::write_snapshot() {
  write(graph_.snapshot(run_, next_sequence_));
  frame_bytes_ = segment_->size();
  // However many inputs are live, snapshots take at most half of what is written.
  room_ = std::max(room_, segment_->size());
  next_retention_ = Clock::now();
}

void JournalFiles::write(std::span<const FramePtr> frames) {
  std::uint64_t offset = segment_->size();
  segment_->append(frames);
  for (const FramePtr& frame : frames) {
    indexer_->add(frame, offset);
    offset += sizeof(RecordHeader) + frame->bytes().size();
  }
}

bool JournalFiles::is_stream_copy_due(const Frame& next) const {
  const std::size_t streams = graph_.streams().size();
  return streams > 0 && !next.continues_event &&
         (frame_bytes_ >= next_stream_copy_ || (next.is_end && streams > streams_copied_));
}

void JournalFiles::write_stream_copy() {
  segment_->append(copy_streams(graph_.streams(), run_), RecordHeader::kStreamCopyMarker);
  streams_copied_ = graph_.streams().size();
  next_stream_copy_ = std::max(kLeastStreamCopyDistance, kStreamCopyGrowth * frame_bytes_);
}

}  // namespace hw
