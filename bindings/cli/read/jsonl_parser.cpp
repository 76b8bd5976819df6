#include <utility>

#include "bindings/cli/base/console.hpp"
#include "bindings/cli/base/failure.hpp"
#include "bindings/cli/base/text.hpp"
#include "bindings/cli/read/json_decoder.hpp"
#include "bindings/cli/read/row_parser.hpp"

namespace hw::cli {
namespace {

class JsonlParser final : public RowParser {
 public:
  explicit JsonlParser(const Table& table) : decoder_(table) {}

  void parse(TextFile& text, RowBatch& batch) override {
    while (batch.room() > 0 && !text.lines().empty()) {
      const std::string_view line = text.first_line();
      if (trimmed(line).empty()) {
        text.skip_line();
      } else if (auto problem = decoder_.decode(line, batch)) {
        if (batch.next_number() == 1) refuse_other_json(text);
        reject_line(text, batch, std::move(*problem));
      } else {
        batch.keep(1, batch.next_number(), text.line());
        text.consume(line.size(), 0);
        text.skip_line();
        has_rows_ = true;
      }
    }
    reject_overlong_line(text, batch);
  }

  void ended(const TextFile& text) override {
    if (!has_rows_) return;
    for (const std::string& column : decoder_.unseen_columns()) {
      say(fmt::format("{}: no row has {}, so it was NULL; if its key differs, give --field {}=PATH",
                      text.name(), column, column));
    }
  }

 private:
  JsonDecoder decoder_;
  bool has_rows_ = false;
};

}  // namespace

void refuse_other_json(const TextFile& text) {
  const std::string_view line = trimmed(text.first_line());
  if (line.find('\0') != std::string_view::npos && !line.starts_with("{\"")) {
    fail("{} is not UTF-8 text. Name its encoding, as in --encoding utf-16", text.name());
  }
  if (line.starts_with("[{") || line == "[" || line == "{") {
    fail("{} is not JSON Lines, which has one object on each line. `jq -c '{}'` converts it",
         text.name(), line == "{" ? "." : ".[]");
  }
}

std::unique_ptr<RowParser> jsonl_parser(const Table& table) {
  return std::make_unique<JsonlParser>(table);
}

}  // namespace hw::cli
