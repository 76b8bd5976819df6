#include "bindings/connectors/base/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/stall.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kLargestSmallFile = 16 << 20;

using Status = struct stat;

std::optional<std::pair<dev_t, ino_t>> identity(const std::string& path, int standard) {
  Status status{};
  const int failed = path == "-" ? ::fstat(standard, &status) : ::stat(path.c_str(), &status);
  if (failed != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

void await(int descriptor, short events) {
  pollfd wanted{descriptor, events, 0};
  ::poll(&wanted, 1, -1);
}

}  // namespace

File File::to_read(const std::string& path) {
  if (path == "-") return {STDIN_FILENO, "standard input"};
  File file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), path);
  if (file.descriptor_ < 0) refuse("cannot open {}: {}", path, std::strerror(errno));
  Status status{};
  if (::fstat(file.descriptor_, &status) == 0 && S_ISDIR(status.st_mode)) {
    refuse("{} is a directory, not a file", path);
  }
  return file;
}

std::optional<File> File::if_regular(const std::string& path, std::string name) {
  if (!identity(path, STDIN_FILENO)) return std::nullopt;
  File file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), std::move(name));
  if (file.descriptor_ < 0 && errno != ENOENT) fail_to("open", path);
  if (!file.size()) return std::nullopt;
  return file;
}

File File::to_write(const std::string& path, int flags) {
  // Opening a FIFO waits for its reader.
  const auto descriptor = static_cast<int>(unless_stalled(
      [&] { return ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0600); }));
  if (descriptor < 0) fail_to("create", path);
  return {descriptor, path};
}

File File::temporary() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string directory = chosen != nullptr && *chosen != 0 ? chosen : "/tmp";
  std::string path = directory + "/headwater-XXXXXX";
  File file(-1, "a temporary file in " + directory + " (TMPDIR chooses the directory)");
  file.descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
  if (file.descriptor_ < 0) fail_to("create", file.name_);
  ::unlink(path.c_str());
  return file;
}

File File::adopt(int descriptor, std::string name) {
  if (descriptor < 0) fail_to("make", name);
  return {descriptor, std::move(name)};
}

File File::standard_output() { return {STDOUT_FILENO, "standard output"}; }

File::~File() {
  if (descriptor_ > STDERR_FILENO) ::close(descriptor_);
}

std::optional<std::size_t> File::size() const {
  Status status{};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

std::optional<std::size_t> File::read(std::span<char> into) const {
  const ssize_t got = ::read(descriptor_, into.data(), into.size());
  if (got < 0 && errno != EAGAIN && errno != EINTR) fail_to("read", name_);
  if (got < 0) return std::nullopt;
  if (watcher_) watcher_(::lseek(descriptor_, 0, SEEK_CUR) - got, {into.data(), into.data() + got});
  return got;
}

void File::write(std::string_view bytes) const {
  if (write_unless_stalled(descriptor_, bytes)) return;
  if (errno == EPIPE && descriptor_ == STDOUT_FILENO) throw OutputClosed();
  if (errno == ETIMEDOUT) fail("gave up writing to {}, which is not being read", name_);
  fail_to("write to", name_);
}

std::string File::read_at(std::size_t offset, std::size_t count) const {
  std::string bytes(count, 0);
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got =
        ::pread(descriptor_, &bytes[done], count - done, static_cast<off_t>(offset + done));
    if (got < 0) fail_to("read", name_);
    if (got == 0) bytes.resize(done);
    done += got;
  }
  return bytes;
}

void sync_directory(const std::string& path) {
  const int directory = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0 || ::fsync(directory) != 0) fail_to("sync", path);
  ::close(directory);
}

void replace_file(const std::string& path, std::string_view bytes) {
  const std::string draft = path + ".new";
  ::unlink(draft.c_str());
  const File file = File::to_write(draft, O_EXCL);
  file.write(bytes);
  if (::fsync(file.descriptor()) != 0) fail_to("sync", draft);
  if (::rename(draft.c_str(), path.c_str()) != 0) fail_to("replace", path);
  sync_directory(std::filesystem::absolute(path).parent_path());
}

std::string read_text_file(const std::string& path) {
  const File file = File::to_read(path);
  std::string text;
  std::array<char, 16384> chunk{};
  while (text.size() <= kLargestSmallFile) {
    await(file.descriptor(), POLLIN);
    const auto got = file.read(chunk);
    if (got == 0U)
      return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
    text.append(chunk.data(), got.value_or(0));
  }
  refuse("{} is over {} MiB, too large for a query or a key", file.name(), kLargestSmallFile >> 20);
}

void refuse_to_overwrite(const std::string& output, const std::string& input) {
  const auto written = identity(output, STDOUT_FILENO);
  if (written && written == identity(input, STDIN_FILENO)) {
    refuse("{} would overwrite {}, which this run reads",
           output == "-" ? "standard output" : output, input == "-" ? "standard input" : input);
  }
}

}  // namespace hw::connectors
