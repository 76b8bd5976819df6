#include "forward/journal/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <memory>

#include "runtime/base/error.hpp"

namespace hw {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNumberDigits = 10;
constexpr std::size_t kRunDigits = 32;

std::uint64_t leading_number(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::optional<Segment> parse_name(const std::string& directory, std::string_view name) {
  constexpr std::size_t kSequenceAt = kNumberDigits + kRunDigits + 2;
  if (name.size() <= kSequenceAt) return std::nullopt;
  const auto run = RunId::from_hex(name.substr(kNumberDigits + 1, kRunDigits));
  if (!run) return std::nullopt;
  Segment segment =
      name_segment(directory, leading_number(name), *run, leading_number(name.substr(kSequenceAt)));
  if (std::string_view(segment.path).substr(directory.size() + 1) != name) return std::nullopt;
  return segment;
}

void make_directory(const fs::path& directory) {
  if (access(directory.c_str(), F_OK) == 0) return;
  make_directory(directory.parent_path());
  if (mkdir(directory.c_str(), 0700) != 0 && errno != EEXIST) {
    fail_system(errno, "make the directory", directory.native());
  }
  sync_path(directory.parent_path());
}

// Unlike other locks, this kind can be tested without taking it, also within one process.
struct flock whole_file() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  return lock;
}

}  // namespace

Segment name_segment(const std::string& directory, std::uint64_t number, const RunId& run,
                     std::uint64_t first_sequence) {
  return {number, run, first_sequence,
          fmt::format("{}/{:010}-{}-{}.segment", directory, number, run.hex(), first_sequence)};
}

void for_each_file(const std::string& directory,
                   const std::function<void(std::string_view)>& visit) {
  // Not fs::directory_iterator, which ends the process if memory runs out.
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(directory.c_str()), closedir);
  while (listing) {
    errno = 0;
    const dirent* entry = readdir(listing.get());
    if (entry == nullptr) break;
    visit(entry->d_name);
  }
  if (errno != 0 && errno != ENOENT) fail_system(errno, "read the journal", directory);
}

std::vector<Segment> list_segments(const std::string& directory) {
  std::vector<Segment> segments;
  for_each_file(directory, [&](std::string_view name) {
    if (auto segment = parse_name(directory, name)) segments.push_back(std::move(*segment));
  });
  std::ranges::sort(segments, {}, &Segment::number);
  return segments;
}

std::vector<RunId> list_runs(const std::string& directory) {
  std::vector<RunId> runs;
  for (const Segment& segment : list_segments(directory)) {
    std::erase(runs, segment.run);
    runs.push_back(segment.run);
  }
  return runs;
}

std::uint64_t segment_bytes(const std::string& directory) {
  std::uint64_t bytes = 0;
  for (const Segment& segment : list_segments(directory)) {
    if (struct stat file{}; stat(segment.path.c_str(), &file) == 0) bytes += file.st_size;
  }
  return bytes;
}

std::string absolute_path(const std::string& path) {
  if (path.empty() || path.find('\0') != std::string::npos) {
    fail(Code::invalid_argument, "a journal's directory is empty or has a zero byte");
  }
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  if (error) fail_system(error.value(), "find", path);
  return absolute.has_filename() ? absolute : absolute.parent_path();
}

WriterLock::WriterLock(const std::string& directory) {
  make_directory(directory);
  file_ = Descriptor(open((directory + "/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file_) fail_system(errno, "write a journal in", directory);
  struct flock lock = whole_file();
  if (fcntl(file_.get(), F_OFD_SETLK, &lock) == 0) return;
  if (errno != EAGAIN && errno != EACCES) fail_system(errno, "lock the journal", directory);
  fail(Code::io, "the journal {} already has a writer", directory);
}

// Closing would not do, as a child process may have a copy of the descriptor.
WriterLock::~WriterLock() {
  struct flock lock = whole_file();
  lock.l_type = F_UNLCK;
  fcntl(file_.get(), F_OFD_SETLK, &lock);
}

bool has_writer(const std::string& directory) {
  const Descriptor file(open((directory + "/lock").c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file && errno == ENOENT) return false;
  struct flock lock = whole_file();
  if (!file || fcntl(file.get(), F_OFD_GETLK, &lock) != 0) {
    fail_system(errno, "test the lock of", directory);
  }
  return lock.l_type != F_UNLCK;
}

void sync_path(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file || fsync(file.get()) != 0) fail_system(errno, "sync", path);
}

}  // namespace hw
