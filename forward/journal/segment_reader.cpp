#include "forward/journal/segment_reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/error.hpp"

namespace hw {
namespace {

constexpr std::uint64_t kSearchWords = 8192;

bool is_plausible(const RecordHeader& header) {
  return (header.marker == RecordHeader::kMarker ||
          header.marker == RecordHeader::kStreamCopyMarker) &&
         header.size != 0 && header.size % kWordBytes == 0 && header.size <= kMaxFrameBytes;
}

}  // namespace

std::optional<SegmentReader> SegmentReader::open(const Segment& segment) {
  Descriptor file(::open(segment.path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) {
    const int error = errno;
    struct stat link {};
    if (error == ENOENT && lstat(segment.path.c_str(), &link) != 0) return std::nullopt;
    fail_system(error, "open", segment.path);
  }
  return SegmentReader(segment, std::move(file));
}

SegmentReader::SegmentReader(Segment segment, Descriptor file)
    : segment_(std::move(segment)), file_(std::move(file)) {}

SegmentReader::Record SegmentReader::next() {
  std::optional<std::uint64_t> damage_start;
  for (;;) {
    look_at_file();
    const std::uint64_t start = offset_;
    Record record = next_record();
    if (!record.damage.empty() && !damage_start) damage_start = start;
    if (record.is_stream_copy) continue;
    if (!damage_start) return record;
    // Copies do not end damage: it reaches to the next frame, or else is part of the tail.
    offset_ = *damage_start;
    if (!record.frame) return {nullptr, offset_, {}};
    record.damage = describe_damage(record.offset);
    offset_ = record.end();
    return record;
  }
}

FramePtr SegmentReader::next_stream_copy() {
  for (;;) {
    look_at_file();
    Record record = next_record();
    if (!record.frame || record.is_stream_copy) return std::move(record.frame);
  }
}

// Sees how far the file has grown, and passes over its header.
void SegmentReader::look_at_file() {
  if (offset_ + sizeof(RecordHeader) + kMaxFrameBytes > size_) size_ = file_size();
  if (offset_ == 0 && size_ >= sizeof(SegmentHeader) && has_sound_header()) {
    offset_ = sizeof(SegmentHeader);
  }
}

SegmentReader::Record SegmentReader::next_record() {
  Record record = try_record(offset_);
  if (!record.frame) record = search();
  if (record.frame) offset_ = record.end();
  return record;
}

SegmentReader::Tail SegmentReader::tail() const {
  if (size_ <= offset_) return {};
  RecordHeader header;
  const bool is_torn = !read(&header, sizeof header, offset_) ||
                       (is_plausible(header) && offset_ + sizeof header + header.size > size_);
  return {size_ - offset_, is_torn, describe_damage(size_)};
}

// False if the file ends first.
bool SegmentReader::read(void* into, std::size_t size, std::uint64_t offset) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = pread(file_.get(), static_cast<char*>(into) + done, size - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) return false;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      fail_system(errno, "read", fmt::format("{} at offset {}", segment_.path, offset + done));
    }
  }
  return true;
}

std::uint64_t SegmentReader::file_size() const {
  struct stat status {};
  if (fstat(file_.get(), &status) != 0) fail_system(errno, "examine", segment_.path);
  return status.st_size;
}

bool SegmentReader::has_sound_header() const {
  SegmentHeader header;
  if (!read(&header, sizeof header, 0)) return false;
  if (header.magic != SegmentHeader().magic || header.version != ~header.inverted_version) {
    return false;
  }
  if (header.version == 0 || header.version > kJournalVersion) {
    fail(Code::unsupported, "{} has format version {}, but this release reads only up to {}",
         segment_.path, header.version, kJournalVersion);
  }
  return true;
}

SegmentReader::Record SegmentReader::try_record(std::uint64_t offset) const {
  RecordHeader header;
  if (offset >= size_ || !read(&header, sizeof header, offset) || !is_plausible(header) ||
      offset + sizeof header + header.size > size_) {
    return {};
  }
  Words words;
  const auto* bytes = reinterpret_cast<const char*>(words.extend(header.size / kWordBytes));
  if (!read(words.data(), header.size, offset + sizeof header) ||
      record_checksum({bytes, header.size}, offset) != header.checksum) {
    return {};
  }
  try {
    FramePtr frame = read_frame(std::move(words));
    if (frame->run != segment_.run || frame->is_heartbeat) return {};
    return {std::move(frame), offset, {}, header.marker == RecordHeader::kStreamCopyMarker};
  } catch (const Error& error) {
    if (error.code() != Code::corrupt) throw;
    return {};
  }
}

// A file made to look like records at every step would cost half a mebibyte of reading for each
// eight bytes, so what false starts may cost is held in proportion to the distance searched.
SegmentReader::Record SegmentReader::search() const {
  Words words;
  std::uint64_t spent = 0;
  for (std::uint64_t at = offset_ + kWordBytes; at + kWordBytes <= size_;
       at += words.size() * kWordBytes) {
    words.resize(std::min(kSearchWords, (size_ - at) / kWordBytes));
    if (!read(words.data(), words.size() * kWordBytes, at)) break;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const RecordHeader header{static_cast<std::uint32_t>(words[i]),
                                static_cast<std::uint32_t>(words[i] >> 32)};
      const std::uint64_t offset = at + i * kWordBytes;
      if (!is_plausible(header) || spent > 8 * (offset - offset_ + kMaxFrameBytes)) continue;
      if (Record record = try_record(offset); record.frame) {
        record.damage = describe_damage(offset);
        return record;
      }
      spent += header.size;
    }
  }
  return {nullptr, offset_, {}};
}

std::string SegmentReader::describe_damage(std::uint64_t end) const {
  return fmt::format("{} is damaged for {} bytes from offset {}", segment_.path, end - offset_,
                     offset_);
}

}  // namespace hw
