#pragma once

#include <optional>
#include <string>

#include "forward/system/system.hpp"
#include "runtime/base/buffer.hpp"
#include "runtime/questions/time_range.hpp"

// One file of a recording is a list of blocks. docs/journal.md gives the layout.
namespace hw {

using questions::TimeRange;

struct RecordingBlock {
  enum class Kind : std::uint32_t { start = 1, query, state, calls, end };

  Kind kind = Kind::start;
  std::uint32_t size = 0;               // of the payload that follows
  std::uint64_t position = 0;           // the run's count of calls after this block
  TimeRange times = TimeRange::none();  // of the rows in it; for `end`, in the file
  std::uint64_t payload_checksum = 0;
  std::uint64_t checksum = 0;  // of the fields above
};

class RecordingFileWriter {
 public:
  // Replaces any file at `path`.
  explicit RecordingFileWriter(std::string path);

  void add(RecordingBlock block, std::string_view payload = {});
  void move_to(std::string path);

  const std::string& path() const { return path_; }
  std::uint64_t size() const { return size_; }

 private:
  void write(std::string_view bytes);

  std::string path_;
  Descriptor file_;
  std::uint64_t size_ = 0;
};

// What is damaged throws Code::corrupt.
class RecordingFileReader {
 public:
  explicit RecordingFileReader(std::string path);

  // Nothing at the end, or at a block whose writing has not finished.
  std::optional<RecordingBlock> next();
  // Of the block that was given last. Good until the next call.
  std::string_view payload();
  // The file's `end` block, if it has been closed with one.
  std::optional<RecordingBlock> end();

  std::uint64_t size() const { return size_; }

 private:
  bool read(std::uint64_t offset, void* into, std::size_t size) const;
  [[noreturn]] void fail_damaged() const;

  std::string path_;
  Descriptor file_;
  std::uint64_t size_ = 0;
  std::uint64_t offset_ = 0;  // of the block that was given last
  std::uint64_t next_offset_ = 0;
  RecordingBlock block_{};
  Buffer<char> payload_;
};

}  // namespace hw
