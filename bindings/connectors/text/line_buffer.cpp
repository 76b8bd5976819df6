#include "bindings/connectors/text/line_buffer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {
namespace {

// Small enough to stay in the processor's cache between the kernel's copy and the parser.
constexpr std::size_t kReadSize = 512 << 10;

}  // namespace

std::uint64_t count_line_ends(std::string_view text) {
  std::uint64_t count = 0;
  char previous = 0;
  for (const char byte : text) {
    count += byte == '\r' || (byte == '\n' && previous != '\r');
    previous = byte;
  }
  return count;
}

LineBuffer::LineBuffer(std::string name) : name_(std::move(name)) {
  buffer_.resize(2 * kPadding, 0);
}

std::string_view LineBuffer::first_line() const {
  // A little at a time, since a file may have no LF at all.
  for (std::size_t size = 256;; size *= 4) {
    std::string_view line = unread().substr(0, size);
    line = line.substr(0, line.find('\n'));
    line = line.substr(0, line.find('\r'));
    if (line.size() < size) return line;
  }
}

bool LineBuffer::exhausted() const { return ended_ || end_ - begin_ > kMostRowBytes; }

void LineBuffer::skip_line() {
  ++line_;
  drop_skipped_line();
}

void LineBuffer::drop_skipped_line() {
  consume(first_line().size(), 0);
  skipping_ = begin_ == end_;
  if (!skipping_) consume(unread().starts_with("\r\n") ? 2 : 1, 0);
}

Bookmark LineBuffer::bookmark() const {
  return {.offset = offset(), .line = line_, .in_skipped_line = skipping_};
}

void LineBuffer::skip_to(const Bookmark& to, Bytes& bytes) {
  // The parser may be further on already, by the white space after the same row.
  if (to.offset >= offset()) line_ = to.line;
  skipping_ = false;
  // The last byte is read, as it may be half a CRLF.
  if (to.offset > total_ + 1 && bytes.jump(to.offset - 1 - total_)) total_ = to.offset - 1;
  while (total_ < to.offset && !ended_) {
    consume(end_ - begin_, 0);
    if (!fill(bytes)) break;  // a growing file lacks the line end that an earlier run supplied
  }
  consume(std::clamp(to.offset, offset(), total_) - offset(), 0);
  if (begin_ < end_ && buffer_[begin_ - 1] == '\r' && buffer_[begin_] == '\n') consume(1, 0);
  if (to.in_skipped_line) drop_skipped_line();
}

void LineBuffer::pass(std::size_t bytes, std::uint64_t lines) {
  total_ += bytes;
  line_ += lines;
}

void LineBuffer::start_piece() {
  begin_ = whole_ = end_ = kPadding;
  total_ = line_ = 0;
  at_start_ = skipping_ = ended_ = false;
}

void LineBuffer::make_room() {
  if (begin_ > kPadding) {
    // The byte before the unread ones moves too: `fill` looks there for half a CRLF.
    std::memmove(&buffer_[kPadding - 1], &buffer_[begin_ - 1], end_ - begin_ + 1);
    whole_ -= begin_ - kPadding;
    end_ -= begin_ - kPadding;
    begin_ = kPadding;
  }
  buffer_.resize(end_ + kReadSize + kPadding);
  std::memset(&buffer_[end_], 0, kPadding);
}

bool LineBuffer::fill(Bytes& bytes) {
  make_room();
  // It reads no further than it takes to know that a row is too long.
  const std::size_t wanted =
      std::clamp<std::size_t>(kMostRowBytes + 1 + begin_ - end_, Bytes::kLeastRoom, kReadSize);
  const auto got = bytes.read({&buffer_[end_], wanted});
  const std::size_t old_end = end_;
  end_ += got.value_or(0);
  ended_ = got == 0U;
  if (ended_ && whole_ < end_) buffer_[end_++] = '\n';
  std::memset(&buffer_[end_], 0, kPadding);
  if (!got) return false;

  total_ += end_ - old_end;
  std::size_t last = end_;
  while (last > old_end && !is_line_end(buffer_[last - 1])) --last;
  if (last > old_end) whole_ = last;

  if (skipping_) {
    drop_skipped_line();
  } else if (begin_ == old_end && *got > 0 && buffer_[begin_ - 1] == '\r' &&
             buffer_[begin_] == '\n') {
    ++begin_;
  }
  if (at_start_ && unread().starts_with(kByteOrderMark)) consume(kByteOrderMark.size(), 0);
  at_start_ = at_start_ && offset() == 0 && kByteOrderMark.starts_with(unread());
  return true;
}

}  // namespace hw::connectors
