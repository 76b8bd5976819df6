#include "bindings/connectors/text/line_chunks.hpp"

#include <algorithm>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace hw::connectors {
namespace {

// Takes lines from the start of `text`, up to `wanted` in all, and counts them in `found`. A CR
// alone is not looked for: such a file only gets chunks that end elsewhere.
void take_lines(std::string_view& text, std::size_t wanted, std::size_t& found) {
  constexpr std::size_t kBlock = 240;  // a fixed size, and a count of one byte, vectorise well
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    std::uint8_t count = 0;
#pragma GCC unroll 15
    for (std::size_t at = 0; at < kBlock; ++at) count += text[at] == '\n';
    if (found + count >= wanted) break;
    found += count;
  }
  for (; !text.empty() && found < wanted; text.remove_prefix(1)) found += text[0] == '\n';
}

class LineChunks final : public Bytes {
 public:
  LineChunks(std::size_t lines, std::unique_ptr<Bytes> bytes)
      : lines_(lines), bytes_(std::move(bytes)) {}

  std::optional<std::size_t> read(std::span<char> into) override {
    std::size_t size = surplus_.copy(into.data(), into.size());
    surplus_.erase(0, size);
    std::string_view rest(into.data(), size);
    std::size_t found = 0;
    for (take_lines(rest, lines_, found); found < lines_; take_lines(rest, lines_, found)) {
      if (into.size() - size < kLeastRoom) {
        const std::string_view all(into.data(), size);
        if (found > 0) rest = all.substr(all.rfind('\n') + 1);
        break;
      }
      // What is read beyond the chunk has to be copied twice, so it aims only a little too far.
      const auto wanted = static_cast<std::size_t>(1.02 * line_size_ * (lines_ - found)) + 1024;
      rest = {into.data() + size,
              read_more(into.subspan(size, std::min(wanted, into.size() - size)))};
      if (rest.empty()) break;
      size += rest.size();
    }
    if (size == 0 && failure_) std::rethrow_exception(failure_);
    surplus_.insert(0, rest);
    size -= rest.size();
    line_size_ = static_cast<double>(size) / static_cast<double>(std::max<std::size_t>(found, 1));
    return size;
  }

  bool jump(std::uint64_t count) override {
    if (count < surplus_.size() || !bytes_->jump(count - surplus_.size())) return false;
    surplus_.clear();
    return true;
  }

 private:
  // A failure is kept until the text before it has been given.
  std::size_t read_more(std::span<char> into) {
    try {
      while (!failure_) {
        if (const auto got = bytes_->read(into)) return *got;
      }
    } catch (const std::runtime_error&) {
      failure_ = std::current_exception();
    }
    return 0;
  }

  std::size_t lines_;
  std::unique_ptr<Bytes> bytes_;
  std::string surplus_;
  double line_size_ = 16;  // of late, on average
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Bytes> in_chunks_of(std::size_t lines, std::unique_ptr<Bytes> bytes) {
  return std::make_unique<LineChunks>(lines, std::move(bytes));
}

}  // namespace hw::connectors
