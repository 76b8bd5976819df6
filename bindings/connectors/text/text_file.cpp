#include "bindings/connectors/text/text_file.hpp"

#include <algorithm>
#include <cstring>

#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/rows/table.hpp"

namespace hw::connectors {
namespace {

// Small enough to stay in the processor's cache between the kernel's copy and the parser.
constexpr std::size_t kReadSize = 256 << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

TextFile::TextFile(const std::string& path, const std::string& encoding)
    : file_(File::to_read(path)),
      bytes_(gunzipped(bytes_of(file_), name())),
      buffer_(kReadSize + 2 * kPadding) {
  if (!encoding.empty()) bytes_ = as_utf8(std::move(bytes_), encoding, name());
}

std::string_view TextFile::first_line() const {
  std::string_view line(&buffer_[begin_], end_ - begin_);
  line = line.substr(0, line.find('\n'));
  return line.substr(0, line.find('\r'));
}

bool TextFile::exhausted() const { return ended_ || end_ - begin_ > kMostRowBytes; }

void TextFile::skip_line() {
  ++line_;
  drop_skipped_line();
}

void TextFile::drop_skipped_line() {
  begin_ += first_line().size();
  skipping_ = begin_ == end_;
  if (!skipping_) {
    begin_ += std::string_view(&buffer_[begin_], end_ - begin_).starts_with("\r\n") ? 2 : 1;
  }
  whole_ = std::max(whole_, begin_);
}

Bookmark TextFile::bookmark() const {
  return {.offset = total_ - (end_ - begin_), .line = line_, .in_skipped_line = skipping_};
}

void TextFile::skip_to(const Bookmark& to) {
  skipping_ = false;
  // The last byte is read, as it may be half a CRLF.
  if (to.offset > total_ + 1 && bytes_->jump(to.offset - 1 - total_)) total_ = to.offset - 1;
  while (total_ < to.offset && !ended_) {
    begin_ = whole_ = end_;
    fill();
  }
  begin_ = std::max(begin_, end_ - (total_ - std::min(total_, to.offset)));
  if (begin_ < end_ && buffer_[begin_ - 1] == '\r' && buffer_[begin_] == '\n') ++begin_;
  whole_ = std::max(whole_, begin_);
  line_ = to.line;
  if (to.in_skipped_line) drop_skipped_line();
}

void TextFile::make_room() {
  if (begin_ > kPadding) {
    // The byte before the unread ones moves too: `fill` looks there for half a CRLF.
    std::memmove(&buffer_[kPadding - 1], &buffer_[begin_ - 1], end_ - begin_ + 1);
    whole_ -= begin_ - kPadding;
    end_ -= begin_ - kPadding;
    begin_ = kPadding;
  }
  if (buffer_.size() - end_ < kReadSize / 2) buffer_.resize(end_ + kReadSize + kPadding);
}

bool TextFile::fill() {
  make_room();
  // It reads no further than it takes to know that a row is too long.
  const std::size_t wanted =
      std::min({kReadSize, buffer_.size() - kPadding - end_,
                std::max<std::size_t>(kMostRowBytes + 1 + begin_ - end_, 4)});
  const auto got = bytes_->read({&buffer_[end_], wanted});
  if (!got) return false;

  const std::size_t old_end = end_;
  end_ += *got;
  ended_ = *got == 0;
  if (ended_ && whole_ < end_) buffer_[end_++] = '\n';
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
  if (at_start_ && !lines().empty()) {
    at_start_ = false;
    if (lines().starts_with(kByteOrderMark)) begin_ += kByteOrderMark.size();
  }
  return true;
}

}  // namespace hw::connectors
