#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bindings/cli/base/output.hpp"

namespace hw::cli {

// What a checkpoint says about a file that the run writes.
struct OutputMark {
  std::uint64_t kind = 0;  // a hash of what the file holds. Its path may change
  std::uint64_t size = 0;
  std::uint64_t hash = 0;   // of its last bytes
  std::uint64_t count = 0;  // of the results or rejections that the run had given by then
  std::int64_t extra = 0;   // what its writer needs besides
};

// Marks follow the inputs' positions in a checkpoint. `take_marks` removes them again.
void append_marks(std::string& positions, std::span<const OutputMark> marks);
std::vector<OutputMark> take_marks(std::string& positions);

// A file of lines that a resumed run can take up. It may also be a pipe or the like, which can only
// be written on.
class OutputFile {
 public:
  // Creates the file if need be, and leaves what it holds. `kind` says what that is.
  OutputFile(const std::string& path, std::string_view kind);

  const std::string& name() const { return output_.file().name(); }
  bool is_stream() const { return !reader_; }

  // Runs `work`, which writes to its argument. If that fails, the line that it was in is removed,
  // and all later work is ignored, so that the file has no hole.
  void write(const std::function<void(Output&)>& work);
  void flush();

  // The rest is not for streams.
  std::uint64_t size() const { return reader_->size().value_or(0); }
  std::string read_at(std::uint64_t offset, std::size_t count) const;
  // The size without a last line that has no end.
  std::uint64_t whole_size() const { return start_of_line(size()); }
  // Writing goes on from `offset`, over what is there.
  void seek(std::uint64_t offset);
  // Removes all that follows what was written last.
  void truncate();

  // Returns when the disk has all that was written.
  void sync();
  OutputMark mark_at(std::uint64_t offset) const;
  // The furthest of `marks` that is of this kind, and up to which the file is unchanged.
  std::optional<OutputMark> find_mark(std::span<const OutputMark> marks) const;
  // Likewise, of the marks that are not empty and of none of these kinds.
  std::optional<OutputMark> find_other_mark(std::span<const OutputMark> marks,
                                            std::span<const std::string> kinds) const;

 private:
  int descriptor() const { return output_.file().descriptor(); }
  std::uint64_t position() const;
  std::uint64_t start_of_line(std::uint64_t offset) const;

  Output output_;
  std::uint64_t kind_;
  std::optional<File> reader_;
  bool has_failed_ = false;
};

}  // namespace hw::cli
