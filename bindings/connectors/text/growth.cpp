#include "bindings/connectors/text/growth.hpp"

#include <unistd.h>

#include <algorithm>

#include "bindings/connectors/base/failure.hpp"

namespace hw::connectors {
namespace {

constexpr std::size_t kKeptBytes = 4096;

}  // namespace

class Growth::GrowingBytes final : public Bytes {
 public:
  GrowingBytes(Growth& growth, const File& file) : growth_(growth), file_(file) {}

  std::optional<std::size_t> read(std::span<char> into) override {
    if (!growth_.is_in(file_)) return std::nullopt;
    const std::size_t got = file_.read(into).value_or(0);
    if (got == 0) return growth_.has_stopped_ ? std::optional(got) : std::nullopt;
    // It may have been truncated just before the read.
    if (!growth_.is_in(file_)) {
      seek(growth_.position_);
      return std::nullopt;
    }
    if (growth_.position_ == 0 && into[0] == '\x1f') {
      refuse("{} is gzipped, so --follow and --keep-open cannot read it as it grows", file_.name());
    }
    growth_.position_ += got;
    std::string& last = growth_.last_bytes_;
    last += std::string_view(into.data(), got).substr(got - std::min(got, kKeptBytes));
    last.erase(0, last.size() - std::min(last.size(), kKeptBytes));
    return got;
  }

  bool jump(std::uint64_t count) override {
    const std::uint64_t position = growth_.position_ + count;
    const std::size_t size = std::min<std::uint64_t>(position, kKeptBytes);
    std::string last = file_.read_at(position - size, size);
    if (last.size() < size || !growth_.is_in(file_)) return false;
    seek(position);
    growth_.position_ = position;
    growth_.last_bytes_ = std::move(last);
    return true;
  }

 private:
  void seek(std::uint64_t position) const {
    if (::lseek(file_.descriptor(), static_cast<off_t>(position), SEEK_SET) >= 0) return;
    fail_to("read", file_.name());
  }

  Growth& growth_;
  const File& file_;
};

Growth::Growth(const File& file) : first_bytes_(file.read_at(0, kKeptBytes)) {}

std::unique_ptr<Bytes> Growth::bytes_of(const File& file) {
  return std::make_unique<GrowingBytes>(*this, file);
}

bool Growth::is_in(const File& file) const {
  return file.read_at(0, first_bytes_.size()) == first_bytes_ &&
         file.read_at(position_ - last_bytes_.size(), last_bytes_.size()) == last_bytes_;
}

}  // namespace hw::connectors
