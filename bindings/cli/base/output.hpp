#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/file.hpp"

namespace hw::cli {

// Text on its way to a file. Destroying it does not flush it, since that can fail.
class Output {
 public:
  explicit Output(File file = File::standard_output()) : file_(std::move(file)) {}

  const File& file() const { return file_; }

  // Append a line here, then call `end_line`.
  std::string& text() { return text_; }

  void end_line() {
    text_ += '\n';
    if (text_.size() >= kFull) flush();
  }
  // Takes a piece of a printer's text. A large one is written without a copy, and the rest of a
  // line that has been begun follows at once, so that no message can come in between.
  void add(std::string_view piece) {
    if (piece.size() < kFull && !is_inside_line_) {
      text_ += piece;
      if (text_.size() >= kFull) flush();
      return;
    }
    flush();
    clear_status();
    is_inside_line_ = !piece.ends_with('\n');
    file_.write(piece);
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
  bool is_inside_line_ = false;
};

}  // namespace hw::cli
