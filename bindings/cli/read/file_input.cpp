#include <unistd.h>

#include <utility>

#include "bindings/cli/read/input.hpp"
#include "bindings/cli/read/row_parser.hpp"
#include "bindings/cli/read/text_file.hpp"

namespace hw::cli {
namespace {

class FileInput final : public Input {
 public:
  FileInput(const std::string& path, Table table, FileOptions options)
      : table_(std::move(table)),
        options_(std::move(options)),
        text_(path, options_.encoding),
        size_(text_.file().size()) {}

  // A batch ends with the buffer, which bounds its text and never holds a pipe up.
  State read(RowBatch& batch) override {
    parse(batch);
    if (!batch.empty()) return State::busy;
    if (text_.ended()) {
      parser_->ended(text_);
      return State::ended;
    }
    if (!text_.fill()) {
      if (parser_) parser_->waiting(text_);
      return State::waiting;
    }
    parse(batch);
    return State::busy;
  }

  int descriptor() const override { return size_ ? -1 : text_.file().descriptor(); }
  const std::string& name() const override { return text_.name(); }

  Progress progress() const override {
    if (!size_) return {};
    return {static_cast<std::uint64_t>(::lseek(text_.file().descriptor(), 0, SEEK_CUR)), *size_};
  }

 private:
  void parse(RowBatch& batch) {
    if (!parser_) {
      const auto format = format_of(text_, options_);
      if (format == FileOptions::Format::any) return;
      parser_ =
          format == FileOptions::Format::csv ? csv_parser(table_, options_) : jsonl_parser(table_);
    }
    parser_->parse(text_, batch);
  }

  Table table_;
  FileOptions options_;
  TextFile text_;
  std::optional<std::size_t> size_;
  std::unique_ptr<RowParser> parser_;
};

}  // namespace

std::unique_ptr<Input> open_file(const std::string& path, const Table& table,
                                 const FileOptions& options) {
  return std::make_unique<FileInput>(path, table, options);
}

}  // namespace hw::cli
