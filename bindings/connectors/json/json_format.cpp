// JSON objects: one on each line, over several lines, or in an array.

#include <array>
#include <map>
#include <utility>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"
#include "bindings/connectors/format/format.hpp"
#include "bindings/connectors/format/inferred_schema.hpp"
#include "bindings/connectors/json/json_decoder.hpp"
#include "bindings/connectors/json/json_splitter.hpp"

namespace hw::connectors {
namespace {

using Outcome = JsonSplitter::Outcome;

// For a first row that is malformed: one message beats a rejection for each row.
void refuse_other_encoding(const LineBuffer& text, std::string_view row) {
  if (row.find('\0') != std::string_view::npos && !row.starts_with("{\"")) {
    fail("{} is not UTF-8 text. Name its encoding, as in --encoding utf-16", text.name());
  }
}

class JsonParser final : public RowParser {
 public:
  explicit JsonParser(const Table& table) : decoder_(table) {}

  void parse(LineBuffer& text, RowBatch& batch) override {
    while (batch.room() > 0) {
      if (splitter_.seek(text) && !splitter_.is_inside_row()) {
        const std::size_t before = batch.size();
        decoder_.decode_familiar(text, batch);
        if (batch.size() > before || (expects_line_ && parse_line(text, batch))) continue;
      }
      if (!parse_row(text, batch)) return;
    }
  }

  ParserState state() const override { return {splitter_.in_array(), decoder_.learnt()}; }

  void restore(const ParserState& state) override {
    splitter_.restart(state.context != 0);
    decoder_.recall(state.learnt);
  }

  std::unique_ptr<RowParser> fork() const override {
    if (!has_rows_ || decoder_.depends_on_order()) return nullptr;
    auto fork = std::make_unique<JsonParser>(*this);
    fork->splitter_.restart(splitter_.in_array());
    return fork;
  }

  void ended(const LineBuffer& text) override {
    if (!has_rows_) return;
    for (const std::string& column : decoder_.unseen_columns()) {
      say(fmt::format("{}: no row has {}, so it was NULL; if its key differs, give --field {}=PATH",
                      text.name(), column, column));
    }
  }

 private:
  // Saves looking for the end of a row where rows are lines. Returns false if this one is not.
  bool parse_line(LineBuffer& text, RowBatch& batch) {
    if (text.lines().empty()) return false;
    const std::string_view line = text.first_line();
    std::optional<Problem> problem = decoder_.decode(line, batch);
    if (!decoder_.was_object()) return expects_line_ = false;
    add_row(text, batch, line, std::move(problem));
    text.consume(line.size(), 0);
    text.skip_line();
    return true;
  }

  // Returns false if more text is needed.
  bool parse_row(LineBuffer& text, RowBatch& batch) {
    switch (splitter_.next(text)) {
      case Outcome::more:
        return false;
      case Outcome::overlong:
        reject_overlong_line(text, batch);
        splitter_.restart(false);
        return true;
      case Outcome::unclosed:
        batch.reject({batch.next_number(),
                      text.line() - 1,
                      {"the array is never closed, so the file may have been cut short"}});
        return true;
      case Outcome::row:
        break;
    }
    const std::string_view row = splitter_.row(text);
    if (!trimmed(row).empty()) add_row(text, batch, row, decoder_.decode(row, batch));
    const std::uint64_t line = text.line();
    splitter_.consume(text);
    expects_line_ = text.line() == line + 1 && !splitter_.in_array();
    return true;
  }

  void add_row(const LineBuffer& text, RowBatch& batch, std::string_view row,
               std::optional<Problem> problem) {
    if (problem) {
      if (batch.next_number() == 1) refuse_other_encoding(text, row);
      batch.reject({batch.next_number(), text.line(), std::move(*problem), std::string(row)});
    } else {
      batch.keep(1, batch.next_number(), text.line());
      has_rows_ = true;
    }
  }

  JsonSplitter splitter_;
  JsonDecoder decoder_;
  bool has_rows_ = false;
  bool expects_line_ = false;  // the last row was one
};

std::unique_ptr<RowParser> make_parser(const Table& table, const FileOptions& /*options*/) {
  return std::make_unique<JsonParser>(table);
}

InferredSchema infer_json_schema(TextFile& text, const FileOptions& /*options*/) {
  InferredSchema schema{.has_null_literal = true};
  NumberParser numbers;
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
    schema.columns[index->second].add(value.value_or(""), numbers);
  };

  JsonExplorer explorer;
  JsonSplitter splitter;
  while (schema.rows < kMostSampledRows) {
    const Outcome outcome = splitter.next(text);
    if (outcome == Outcome::more && read_more(text)) continue;
    if (outcome == Outcome::overlong) fail_as_overlong(text);
    if (outcome != Outcome::row) break;
    const bool readable = explorer.explore(splitter.row(text), add);
    if (!readable && schema.rows == 0) refuse_other_encoding(text, splitter.row(text));
    ++(readable ? schema.rows : schema.unreadable_rows);
    splitter.consume(text);
  }
  return schema;
}

bool looks_like_json(std::string_view line, bool is_whole) {
  if (!line.starts_with('[')) return line.starts_with('{');
  line = trimmed(line.substr(1));
  return line.starts_with('{') || (is_whole && (line.empty() || line == "]"));
}

constexpr std::array<std::string_view, 3> kExtensions{".jsonl", ".ndjson", ".json"};

}  // namespace

extern constexpr TextFormat kJson{"jsonl", kExtensions, looks_like_json, make_parser,
                                  infer_json_schema};

}  // namespace hw::connectors
