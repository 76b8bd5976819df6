#pragma once

#include <optional>
#include <string>

#include "forward/journal/directory.hpp"
#include "forward/journal/format.hpp"

namespace hw {

// Reads the records of one segment, which may still be growing.
class SegmentReader {
 public:
  struct Record {
    std::uint64_t end() const { return offset + sizeof(RecordHeader) + frame->bytes().size(); }

    FramePtr frame;            // NULL if there is no further sound record
    std::uint64_t offset = 0;  // of the record; or else where the sound ones end
    std::string damage;        // what was passed over to reach the frame
    bool is_stream_copy = false;
  };

  // Nothing if the file is gone. A later format throws Code::unsupported.
  static std::optional<SegmentReader> open(const Segment& segment);

  // Each passes over what the other gives.
  Record next();
  FramePtr next_stream_copy();
  // Goes on from the start of a record.
  void seek(std::uint64_t offset) { offset_ = offset; }

  // Once next() has given no frame: how many bytes lie after the last sound record, and what is
  // wrong with them. `is_torn` if they could be a write that was cut short.
  struct Tail {
    std::uint64_t bytes = 0;
    bool is_torn = false;
    std::string damage;
  };
  Tail tail() const;

  const Segment& segment() const { return segment_; }

 private:
  SegmentReader(Segment segment, Descriptor file);

  bool read(void* into, std::size_t size, std::uint64_t offset) const;
  std::uint64_t file_size() const;
  bool has_sound_header() const;
  void look_at_file();
  Record next_record();
  Record try_record(std::uint64_t offset) const;
  Record search() const;
  std::string describe_damage(std::uint64_t end) const;

  Segment segment_;
  Descriptor file_;
  std::uint64_t offset_ = 0;
  std::uint64_t size_ = 0;  // as last seen: bytes beyond it may be half written
};

}  // namespace hw
