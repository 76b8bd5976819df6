#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "bindings/connectors/rows/bookmark.hpp"
#include "bindings/connectors/text/byte_stream.hpp"
#include "runtime/base/buffer.hpp"

namespace hw::connectors {

// The text that has been read and not yet parsed. LF, CRLF and CR each end a line.
class LineBuffer {
 public:
  // So many bytes may be read before and after `unread()`. Those after it are zeros.
  static constexpr std::size_t kPadding = 64;

  explicit LineBuffer(std::string name);

  const std::string& name() const { return name_; }

  // All that has arrived and is not consumed. The file's last line gets a line end.
  std::string_view unread() const { return {&buffer_[begin_], end_ - begin_}; }
  // The whole lines of it.
  std::string_view lines() const { return {&buffer_[begin_], whole_ - begin_}; }
  // The first of them without its end, or else the start of a line that is still arriving.
  std::string_view first_line() const;
  // The number of that line, from 1.
  std::uint64_t line() const { return line_; }
  // The bytes that have been consumed.
  std::uint64_t offset() const { return total_ - (end_ - begin_); }

  void consume(std::size_t bytes, std::uint64_t lines) {
    begin_ += bytes;
    whole_ = std::max(whole_, begin_);
    line_ += lines;
  }
  // Consumes the first line, also the part that has yet to arrive.
  void skip_line();

  // Without its count of rows.
  Bookmark bookmark() const;
  // Consumes all that lies before a bookmark, in a regular file.
  void skip_to(const Bookmark& bookmark, Bytes& bytes);

  // Reads more, and returns false if it would have to wait. Do not call it when `exhausted`.
  bool fill(Bytes& bytes);
  bool ended() const { return ended_; }
  // Whether it cannot grow: the file has ended, or the buffer holds the largest row allowed.
  bool exhausted() const;

  // Whether what comes next can be parsed without regard to what came before.
  bool is_drained() const { return begin_ == end_ && !skipping_ && buffer_[begin_ - 1] != '\r'; }
  // For one that is drained. Counts text that was parsed elsewhere.
  void pass(std::size_t bytes, std::uint64_t lines);
  // Empties it for a piece from the middle of a file, whose lines it counts from 0.
  void start_piece();

 private:
  void make_room();
  void drop_skipped_line();

  std::string name_;
  Buffer<char> buffer_;
  std::size_t begin_ = kPadding;
  std::size_t whole_ = kPadding;  // the end of the last whole line
  std::size_t end_ = kPadding;
  std::uint64_t total_ = 0;  // of the bytes that have been put in the buffer
  std::uint64_t line_ = 1;
  bool at_start_ = true;
  bool skipping_ = false;
  bool ended_ = false;
};

// How many lines end in the text.
std::uint64_t count_line_ends(std::string_view text);

}  // namespace hw::connectors
