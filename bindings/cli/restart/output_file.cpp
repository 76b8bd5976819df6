#include "bindings/cli/restart/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <sstream>
#include <tuple>

#include "bindings/connectors/base/failure.hpp"

namespace hw::cli {
namespace {

constexpr std::string_view kHeading = "\noutputs\n";
constexpr std::uint64_t kBlockBytes = 4096;

std::uint64_t hash_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

// As /dev/stderr is, if standard error goes to a file.
bool is_also(const File& file, int descriptor) {
  struct stat ours {};
  struct stat theirs {};
  return ::fstat(file.descriptor(), &ours) == 0 && ::fstat(descriptor, &theirs) == 0 &&
         ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

}  // namespace

void append_marks(std::string& positions, std::span<const OutputMark> marks) {
  positions += kHeading;
  for (const OutputMark& mark : marks) {
    positions +=
        fmt::format("{} {} {} {} {}\n", mark.kind, mark.size, mark.hash, mark.count, mark.extra);
  }
}

std::vector<OutputMark> take_marks(std::string& positions) {
  std::vector<OutputMark> marks;
  const std::size_t start = positions.rfind(kHeading);
  if (start == std::string::npos) return marks;
  std::istringstream in(positions.substr(start + kHeading.size()));
  for (OutputMark one; in >> one.kind >> one.size >> one.hash >> one.count >> one.extra;) {
    marks.push_back(one);
  }
  positions.resize(start);
  return marks;
}

OutputFile::OutputFile(const std::string& path, std::string_view kind)
    : output_(File::to_write(path, 0)), kind_(hash_of(kind)) {
  const File& file = output_.file();
  if (!file.size()) return;
  if (is_also(file, STDOUT_FILENO) || is_also(file, STDERR_FILENO)) {
    // Others write to it too, so none of it may be removed or written over.
    if (::fcntl(descriptor(), F_SETFL, O_APPEND) != 0) fail_to("append to", path);
  } else {
    reader_.emplace(File::to_read(path));
  }
}

void OutputFile::write(const std::function<void(Output&)>& work) {
  if (has_failed_) return;
  try {
    work(output_);
  } catch (...) {
    has_failed_ = true;
    if (!is_stream()) std::ignore = ::ftruncate(descriptor(), start_of_line(position()));
    throw;
  }
}

void OutputFile::flush() { write(&Output::flush); }

std::string OutputFile::read_at(std::uint64_t offset, std::size_t count) const {
  return reader_->read_at(offset, count);
}

std::uint64_t OutputFile::position() const { return ::lseek(descriptor(), 0, SEEK_CUR); }

std::uint64_t OutputFile::start_of_line(std::uint64_t offset) const {
  while (offset > 0) {
    const std::uint64_t count = std::min(offset, kBlockBytes);
    offset -= count;
    const std::size_t end = read_at(offset, count).rfind('\n');
    if (end != std::string::npos) return offset + end + 1;
  }
  return 0;
}

void OutputFile::seek(std::uint64_t offset) {
  flush();
  if (::lseek(descriptor(), static_cast<off_t>(offset), SEEK_SET) < 0) fail_to("seek in", name());
}

void OutputFile::truncate() {
  flush();
  if (position() == size()) return;
  if (::ftruncate(descriptor(), static_cast<off_t>(position())) != 0) fail_to("truncate", name());
}

void OutputFile::sync() {
  flush();
  if (::fdatasync(descriptor()) != 0) fail_to("sync", name());
}

OutputMark OutputFile::mark_at(std::uint64_t offset) const {
  const std::uint64_t count = std::min(offset, kBlockBytes);
  return {kind_, offset, hash_of(read_at(offset - count, count))};
}

std::optional<OutputMark> OutputFile::find_mark(std::span<const OutputMark> marks) const {
  std::optional<OutputMark> found;
  for (const OutputMark& mark : marks) {
    if (mark.kind != kind_ || mark.size > size() || mark_at(mark.size).hash != mark.hash) continue;
    if (!found || mark.size > found->size) found = mark;
  }
  return found;
}

std::optional<OutputMark> OutputFile::find_other_mark(std::span<const OutputMark> marks,
                                                      std::span<const std::string> kinds) const {
  std::vector<OutputMark> others;
  for (const OutputMark& mark : marks) {
    if (mark.size > 0 && std::ranges::count(kinds, mark.kind, hash_of) == 0)
      others.emplace_back(mark).kind = kind_;
  }
  return find_mark(others);
}

}  // namespace hw::cli
