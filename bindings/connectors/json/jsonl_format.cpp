// JSON Lines: one object on each line.

#include <array>
#include <map>
#include <utility>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/format/format.hpp"
#include "bindings/connectors/format/inferred_schema.hpp"
#include "bindings/connectors/json/json_decoder.hpp"

namespace hw::connectors {
namespace {

// Fails if the first line shows JSON of another layout: one message beats a rejection for each
// line.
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

std::unique_ptr<RowParser> make_parser(const Table& table, const FileOptions& /*options*/) {
  return std::make_unique<JsonlParser>(table);
}

InferredSchema infer_jsonl_schema(TextFile& text, const FileOptions& /*options*/) {
  InferredSchema schema{.has_null_literal = true};
  NumberParser numbers;
  const TimeParser times{Table()};
  std::map<std::string, std::size_t, std::less<>> indexes;
  const JsonExplorer::Visit add = [&](std::string_view path, auto value) {
    auto index = indexes.find(path);
    if (index == indexes.end()) {
      if (indexes.size() == kMostColumns) {
        fail("{} has more than the limit of {} columns", text.name(), kMostColumns);
      }
      index = indexes.emplace(path, indexes.size()).first;
      schema.columns.emplace_back(index->first);
    }
    schema.columns[index->second].add(value.value_or(""), numbers, times);
  };

  JsonExplorer explorer;
  for (; schema.rows < kMostSampledRows && has_line(text); text.skip_line()) {
    if (trimmed(text.first_line()).empty()) continue;
    const bool readable = explorer.explore(text.first_line(), add);
    if (!readable && schema.rows == 0) refuse_other_json(text);
    ++(readable ? schema.rows : schema.unreadable_rows);
  }
  return schema;
}

bool looks_like_json(std::string_view line) {
  return line.starts_with('{') || line.starts_with("[{") || line == "[";
}

constexpr std::array<std::string_view, 3> kExtensions{".jsonl", ".ndjson", ".json"};

}  // namespace

extern constexpr TextFormat kJsonLines{"jsonl", kExtensions, looks_like_json, make_parser,
                                       infer_jsonl_schema};

}  // namespace hw::connectors
