#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/connectors/base/file.hpp"
#include "bindings/connectors/rows/bookmark.hpp"
#include "bindings/connectors/text/byte_stream.hpp"

namespace hw::connectors {

// A file as UTF-8, a buffer of whole lines at a time. LF, CRLF and CR each end a line.
class TextFile {
 public:
  // So many bytes may be read before and after `lines()`.
  static constexpr std::size_t kPadding = 64;

  TextFile(const std::string& path, const std::string& encoding);
  TextFile(const TextFile&) = delete;

  const File& file() const { return file_; }
  const std::string& name() const { return file_.name(); }

  // The whole lines that have arrived and are not consumed. The file's last line gets a line end.
  std::string_view lines() const { return {&buffer_[begin_], whole_ - begin_}; }
  // The first of them without its end, or else the start of a line that is still arriving.
  std::string_view first_line() const;
  // The number of that line, from 1.
  std::uint64_t line() const { return line_; }

  void consume(std::size_t bytes, std::uint64_t lines) {
    begin_ += bytes;
    line_ += lines;
  }
  // Consumes the first line, also the part that has yet to arrive.
  void skip_line();

  // Without its count of rows.
  Bookmark bookmark() const;
  // Consumes all that lies before a bookmark, in a regular file.
  void skip_to(const Bookmark& bookmark);

  // Reads more, and returns false if it would have to wait. Do not call it when `exhausted`.
  bool fill();
  bool ended() const { return ended_; }
  // Whether `lines()` cannot grow: the file has ended, or the buffer holds the largest row allowed.
  bool exhausted() const;

 private:
  void make_room();
  void drop_skipped_line();

  File file_;
  std::unique_ptr<Bytes> bytes_;
  std::vector<char> buffer_;
  std::size_t begin_ = kPadding;
  std::size_t whole_ = kPadding;  // the end of the last whole line
  std::size_t end_ = kPadding;
  std::uint64_t total_ = 0;  // of the bytes that have been put in the buffer
  std::uint64_t line_ = 1;
  bool at_start_ = true;
  bool skipping_ = false;
  bool ended_ = false;
};

}  // namespace hw::connectors
