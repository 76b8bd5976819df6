#include "bindings/connectors/text/byte_stream.hpp"

#include <iconv.h>
#include <poll.h>
#include <unistd.h>
#include <zlib.h>

#include <new>
#include <utility>
#include <vector>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kChunk = 64 << 10;

class FileBytes final : public Bytes {
 public:
  explicit FileBytes(const File& file) : file_(file), can_wait_(!file.size()) {}

  std::optional<std::size_t> read(std::span<char> into) override {
    // Standard input is shared with other processes, so it cannot be made non-blocking.
    pollfd wanted{file_.descriptor(), POLLIN, 0};
    if (can_wait_ && ::poll(&wanted, 1, 0) <= 0) return std::nullopt;
    return file_.read(into);
  }

  bool jump(std::uint64_t count) override {
    return ::lseek(file_.descriptor(), static_cast<off_t>(count), SEEK_CUR) >= 0;
  }

 private:
  const File& file_;
  bool can_wait_;
};

class Gunzip final : public Bytes {
 public:
  Gunzip(std::unique_ptr<Bytes> bytes, std::string name)
      : bytes_(std::move(bytes)), name_(std::move(name)) {}
  ~Gunzip() override { ::inflateEnd(&stream_); }

  std::optional<std::size_t> read(std::span<char> into) override {
    if (!packed_.empty()) return inflate(into);
    const auto got = bytes_->read(into);
    if (!got || *got == 0 || std::exchange(started_, true) || into[0] != '\x1f') return got;

    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
    packed_.assign(into.data(), into.data() + *got);
    packed_.resize(std::max(*got, kChunk));
    offer(*got);
    return inflate(into);
  }

  bool jump(std::uint64_t count) override {
    return started_ && packed_.empty() && bytes_->jump(count);
  }

 private:
  void offer(std::size_t count) {
    stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream_.avail_in = count;
  }

  std::optional<std::size_t> inflate(std::span<char> into) {
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = into.size();
    while (true) {
      // Tapes and tar pad a file with zeros after its last member.
      for (; stream_.total_in == 0 && stream_.avail_in > 0 && *stream_.next_in == 0;
           --stream_.avail_in) {
        ++stream_.next_in;
      }
      const int status = ::inflate(&stream_, Z_SYNC_FLUSH);
      if (status == Z_STREAM_END) {
        ::inflateReset(&stream_);  // another member may follow
      } else if (status != Z_OK && status != Z_BUF_ERROR) {
        fail("{} is damaged gzip: {}", name_, stream_.msg ? stream_.msg : ::zError(status));
      }
      if (stream_.avail_out < into.size()) return into.size() - stream_.avail_out;
      if (stream_.avail_in > 0) continue;

      const auto got = bytes_->read(packed_);
      if (got == 0U && stream_.total_in > 0) fail("{} is gzip that was cut short", name_);
      if (!got || *got == 0) return got;
      offer(*got);
    }
  }

  std::unique_ptr<Bytes> bytes_;
  std::string name_;
  bool started_ = false;
  std::vector<char> packed_;
  z_stream stream_{};
};

class Transcode final : public Bytes {
 public:
  Transcode(std::unique_ptr<Bytes> bytes, const std::string& encoding, std::string name)
      : bytes_(std::move(bytes)),
        encoding_(encoding),
        name_(std::move(name)),
        converter_(::iconv_open("UTF-8", encoding.c_str())) {
    if (converter_ == reinterpret_cast<iconv_t>(-1)) {
      refuse("unknown --encoding {}; `iconv -l` lists them", encoding);
    }
  }
  ~Transcode() override { ::iconv_close(converter_); }

  std::optional<std::size_t> read(std::span<char> into) override {
    while (true) {
      char* out = into.data();
      std::size_t room = into.size();
      const bool stopped = ::iconv(converter_, &next_, &left_, &out, &room) == SIZE_MAX;
      if (room < into.size()) return into.size() - room;
      if (stopped && errno == EILSEQ) fail_as_invalid();

      std::memmove(encoded_.data(), next_, left_);
      next_ = encoded_.data();
      const auto got = bytes_->read(std::span(encoded_).subspan(left_));
      if (got == 0U && left_ > 0) fail_as_invalid();
      if (!got || *got == 0) return got;
      left_ += *got;
      total_ += *got;
    }
  }

 private:
  [[noreturn]] void fail_as_invalid() const {
    fail("{} is not {} at byte {}; give another --encoding", name_, encoding_, total_ - left_);
  }

  std::unique_ptr<Bytes> bytes_;
  std::string encoding_;
  std::string name_;
  iconv_t converter_;
  std::vector<char> encoded_ = std::vector<char>(kChunk);
  char* next_ = encoded_.data();
  std::size_t left_ = 0;
  std::uint64_t total_ = 0;
};

}  // namespace

std::unique_ptr<Bytes> bytes_of(const File& file) { return std::make_unique<FileBytes>(file); }

std::unique_ptr<Bytes> gunzipped(std::unique_ptr<Bytes> bytes, std::string name) {
  return std::make_unique<Gunzip>(std::move(bytes), std::move(name));
}

std::unique_ptr<Bytes> as_utf8(std::unique_ptr<Bytes> bytes, const std::string& encoding,
                               std::string name) {
  return std::make_unique<Transcode>(std::move(bytes), encoding, std::move(name));
}

}  // namespace hw::connectors
