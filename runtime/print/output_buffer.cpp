#include "runtime/print/output_buffer.hpp"

#include <charconv>
#include <utility>

namespace hw::print {

void OutputBuffer::flush() {
  const std::string_view text(bytes_.data(), std::exchange(end_, bytes_.data()));
  if (!text.empty()) sink_(text);
}

void OutputBuffer::add_long(std::string_view text) {
  while (!text.empty()) {
    char* const to = room();
    const std::size_t copied = text.copy(to, bytes_.data() + bytes_.size() - to);
    end_ = to + copied;
    text.remove_prefix(copied);
  }
}

char* OutputBuffer::write_long_number(char* to, std::uint64_t value) {
  return std::to_chars(to, to + kLongestScalar, value).ptr;
}

void OutputBuffer::spell(Time time, SpeltTime& spelt) {
  const auto [days, clock] = split_time(time);
  if (date_.time != days || date_.size == 0) {
    date_.time = days;
    date_.size = write_date(date_.text, days) - date_.text;
  }
  spelt = date_;
  spelt.time = time;
  spelt.size = write_clock(spelt.text + date_.size, clock) - spelt.text;
}

}  // namespace hw::print
