// What the suite's programs have in common: arguments, failure and output.

#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace hw::bench {

using Arguments = std::span<const std::string>;

inline void require(bool condition, std::string_view otherwise) {
  if (!condition) throw std::runtime_error(std::string(otherwise));
}

inline int run_program(int argc, char** argv, void (*body)(Arguments)) {
  try {
    body(std::vector<std::string>(argv + 1, argv + argc));
    require(std::fflush(stdout) == 0 && std::ferror(stdout) == 0, "cannot write the output");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

// Standard output. A result is a line: `cell,cell`, then `;id id` if it has lineage.
class Printer {
 public:
  ~Printer() { flush(); }

  // Takes characters and strings.
  void put(const auto&... pieces) { ((text_ += pieces), ...); }
  void put_number(std::int64_t number) {
    std::array<char, 20> digits;
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }
  void put_numbers(std::span<const std::int64_t> numbers, char separator) {
    for (std::size_t at = 0; at < numbers.size(); ++at) {
      if (at > 0) put(separator);
      put_number(numbers[at]);
    }
  }
  void end_line() {
    put('\n');
    if (text_.size() >= kFlushBytes) flush();
  }

 private:
  static constexpr std::size_t kFlushBytes = 1 << 16;

  void flush() {
    std::fwrite(text_.data(), 1, text_.size(), stdout);
    text_.clear();
  }

  std::string text_;
};

}  // namespace hw::bench
