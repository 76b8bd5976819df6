#include "forward/journal/segment_reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/error.hpp"

namespace hw {
namespace {

constexpr std::uint64_t kWord = sizeof(std::uint64_t);
constexpr std::uint64_t kSearchWords = 8192;

bool is_plausible(const RecordHeader& header) {
  return header.marker == RecordHeader::kMarker && header.size != 0 && header.size % kWord == 0 &&
         header.size <= kMaxFrameBytes;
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
  if (offset_ + sizeof(RecordHeader) + kMaxFrameBytes > size_) size_ = file_size();
  if (offset_ == 0 && size_ >= sizeof(SegmentHeader) && has_sound_header()) {
    offset_ = sizeof(SegmentHeader);
  }
  Record record{try_frame(offset_, size_), offset_, {}};
  if (!record.frame) record = search();
  if (record.frame) offset_ = record.offset + sizeof(RecordHeader) + record.frame->bytes().size();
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
  if (header.magic == SegmentHeader().magic && header.version == ~header.inverted_version &&
      header.version != kJournalVersion) {
    fail(Code::unsupported, "{} has format version {}, but this release reads only {}",
         segment_.path, header.version, kJournalVersion);
  }
  return header == SegmentHeader();
}

FramePtr SegmentReader::try_frame(std::uint64_t offset, std::uint64_t end) const {
  RecordHeader header;
  if (offset >= end || !read(&header, sizeof header, offset) || !is_plausible(header) ||
      offset + sizeof header + header.size > end) {
    return nullptr;
  }
  Words words;
  const auto* bytes = reinterpret_cast<const char*>(words.extend(header.size / kWord));
  if (!read(words.data(), header.size, offset + sizeof header) ||
      record_checksum({bytes, header.size}, offset) != header.checksum) {
    return nullptr;
  }
  try {
    FramePtr frame = read_frame(std::move(words));
    return frame->run == segment_.run && !frame->is_heartbeat ? frame : nullptr;
  } catch (const Error& error) {
    if (error.code() != Code::corrupt) throw;
    return nullptr;
  }
}

// A file made to look like records at every step would cost half a mebibyte of reading for each
// eight bytes, so what false starts may cost is held in proportion to the distance searched.
SegmentReader::Record SegmentReader::search() const {
  Words words;
  std::uint64_t spent = 0;
  for (std::uint64_t at = offset_ + kWord; at + kWord <= size_; at += words.size() * kWord) {
    words.resize(std::min(kSearchWords, (size_ - at) / kWord));
    if (!read(words.data(), words.size() * kWord, at)) break;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const RecordHeader header{static_cast<std::uint32_t>(words[i]),
                                static_cast<std::uint32_t>(words[i] >> 32)};
      const std::uint64_t offset = at + i * kWord;
      if (!is_plausible(header) || spent > 8 * (offset - offset_ + kMaxFrameBytes)) continue;
      if (FramePtr frame = try_frame(offset, size_)) {
        return {std::move(frame), offset, describe_damage(offset)};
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
