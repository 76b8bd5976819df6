#pragma once

#include <deque>

#include "forward/feed/feed.hpp"
#include "forward/recording/recording.hpp"

namespace hw {

// Keeps a pipeline's query in its feed's journal and, if the journal asks for that, all its calls.
class Recorder final : public engine::CallRecorder {
 public:
  Recorder(engine::Executor& executor, std::shared_ptr<Feed> feed)
      : executor_(executor), feed_(std::move(feed)) {}
  ~Recorder() override;

  void record(const engine::Call& call, const engine::Payload& payload) override;
  void note_times(const engine::Table& table) override;
  void poll(Time now) override;
  void sync() override;

 private:
  bool find_journal(const engine::Call& call);
  bool is_part_full(const engine::Call& next);
  void start_part();
  void publish_part();
  void end_part();
  void flush();
  void apply_retention();
  Time latest() const;

  engine::Executor& executor_;
  const std::shared_ptr<Feed> feed_;
  std::optional<Feed::JournalInfo> journal_;
  bool has_no_journal_ = false;
  bool has_kept_query_ = false;

  std::deque<RecordingPart> parts_;  // those before the present one
  std::uint64_t last_number_ = 0;
  std::vector<std::string> unsynced_;

  std::optional<RecordingFileWriter> file_;
  RecordingPart part_;
  bool is_published_ = false;
  std::uint64_t part_cell_bytes_ = 0;
  std::uint64_t next_look_ = 0;  // at whether the part is full

  // The calls that have yet to be written.
  ArrayWriter calls_;
  std::uint64_t position_ = 0;
  TimeRange times_ = TimeRange::none();
  std::uint64_t cell_bytes_ = 0;
  Time flushed_at_ = kNoTime;
};

}  // namespace hw
