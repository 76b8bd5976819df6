#pragma once

#include <string>
#include <utility>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/file.hpp"

namespace hw::cli {

// Text on its way to a file. Destroying it does not flush it, since that can fail.
class Output {
 public:
  explicit Output(File file = File::standard_output()) : file_(std::move(file)) {}

  // Append a line here, then call `end_line`.
  std::string& text() { return text_; }

  void end_line() {
    text_ += '\n';
    if (text_.size() >= kFull) flush();
  }
  void flush() {
    if (text_.empty()) return;
    clear_status();
    // Swapped out first, so that text which could not be written is not tried again.
    text_.swap(leaving_);
    text_.clear();
    file_.write(leaving_);
  }

 private:
  static constexpr std::size_t kFull = 64 << 10;

  File file_;
  std::string text_;
  std::string leaving_;
};

}  // namespace hw::cli
