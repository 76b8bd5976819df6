#include "forward/recording/recording_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>

#include "runtime/base/error.hpp"
#include "runtime/base/words.hpp"

namespace hw {
namespace {

struct FileHeader {
  bool operator==(const FileHeader&) const = default;

  std::array<char, 8> magic{'H', 'W', 'R', 'E', 'C', 'O', 'R', 'D'};
  std::uint32_t version = 1;
  std::uint32_t check = ~version;  // so that damage is not mistaken for a later version
};

template <class Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::uint64_t checksum_of(const RecordingBlock& block) {
  return checksum(bytes_of(block).substr(0, offsetof(RecordingBlock, checksum)));
}

}  // namespace

RecordingFileWriter::RecordingFileWriter(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) {
  if (!file_) fail_system(errno, "create", path_);
  write(bytes_of(FileHeader()));
}

void RecordingFileWriter::add(RecordingBlock block, std::string_view payload) {
  if (payload.size() > UINT32_MAX) fail(Code::limit, "a batch of over 4 GiB cannot be recorded");
  block.size = static_cast<std::uint32_t>(payload.size());
  block.payload_checksum = checksum(payload);
  block.checksum = checksum_of(block);
  write(bytes_of(block));
  write(payload);
}

void RecordingFileWriter::write(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_system(errno, "write", path_);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void RecordingFileWriter::move_to(std::string path) {
  if (std::rename(path_.c_str(), path.c_str()) != 0) fail_system(errno, "create", path);
  path_ = std::move(path);
}

RecordingFileReader::RecordingFileReader(std::string path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)),
      next_offset_(sizeof(FileHeader)) {
  if (!file_ && errno == ENOENT)
    fail(Code::not_found, "{} has just been deleted; ask again", path_);
  struct stat status {};
  if (!file_ || fstat(file_.get(), &status) != 0) fail_system(errno, "read", path_);
  size_ = status.st_size;
  FileHeader header;
  if (!read(0, &header, sizeof header) || header.magic != FileHeader().magic ||
      header.check != ~header.version)
    fail_damaged();
  if (header != FileHeader())
    fail(Code::unsupported, "{} has version {}, and needs a later release of Headwater", path_,
         header.version);
}

bool RecordingFileReader::read(std::uint64_t offset, void* into, std::size_t size) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t got = pread(file_.get(), static_cast<char*>(into) + done, size - done,
                              static_cast<off_t>(offset + done));
    if (got < 0 && errno != EINTR) fail_system(errno, "read", path_);
    if (got == 0) return false;
    done += std::max<ssize_t>(got, 0);
  }
  return true;
}

std::optional<RecordingBlock> RecordingFileReader::next() {
  offset_ = next_offset_;
  if (offset_ + sizeof block_ > size_ || !read(offset_, &block_, sizeof block_))
    return std::nullopt;
  if (block_.checksum != checksum_of(block_)) fail_damaged();
  if (offset_ + sizeof block_ + block_.size > size_) return std::nullopt;
  next_offset_ += sizeof block_ + block_.size;
  return block_;
}

std::string_view RecordingFileReader::payload() {
  payload_.resize(block_.size);
  const std::string_view bytes(payload_.data(), payload_.size());
  if (!read(offset_ + sizeof block_, payload_.data(), payload_.size()) ||
      checksum(bytes) != block_.payload_checksum)
    fail_damaged();
  return bytes;
}

std::optional<RecordingBlock> RecordingFileReader::end() {
  RecordingBlock last{};
  const bool is_end = size_ >= sizeof last && read(size_ - sizeof last, &last, sizeof last) &&
                      last.kind == RecordingBlock::Kind::end && last.checksum == checksum_of(last);
  return is_end ? std::optional(last) : std::nullopt;
}

void RecordingFileReader::fail_damaged() const {
  fail(Code::corrupt, "{} is damaged at offset {}", path_, offset_);
}

}  // namespace hw
