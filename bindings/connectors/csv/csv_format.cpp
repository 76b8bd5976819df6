// CSV and TSV.

#include <optional>
#include <utility>

#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/csv/csv_body.hpp"
#include "bindings/connectors/csv/csv_schema.hpp"
#include "bindings/connectors/format/inferred_schema.hpp"

namespace hw::connectors {
namespace {

// Finds the header, and leaves the rest to a CsvBody.
class CsvParser final : public RowParser {
 public:
  CsvParser(Table table, FileOptions options)
      : table_(std::move(table)), options_(std::move(options)), search_(table_, options_) {}

  void parse(LineBuffer& text, RowBatch& batch) override {
    if (!body_) {
      auto layout = search_.advance(text);
      if (!layout) return;
      const NumberParser numbers = number_parser(options_, layout->dialect.delimiter);
      body_.emplace(std::move(*layout), CellParser(table_, numbers));
      body_->restore(early_state_);
    }
    body_->parse(text, batch);
  }

  bool is_settled() const override { return body_ && body_->is_settled(); }
  ParserState state() const override { return body_ ? body_->state() : early_state_; }
  std::unique_ptr<RowParser> fork() const override { return body_ ? body_->fork() : nullptr; }

  void restore(const ParserState& state) override {
    early_state_ = state;
    if (body_) body_->restore(state);
  }

  void waiting(const LineBuffer& text) override {
    if (!body_) search_.fail_if_misnamed(text);
  }

  void ended(const LineBuffer& text) override {
    if (!body_) say(text.name() + " is empty");
  }

 private:
  Table table_;
  FileOptions options_;
  HeaderSearch search_;
  ParserState early_state_;  // for the body, until there is one
  std::optional<CsvBody> body_;
};

std::unique_ptr<RowParser> make_parser(const Table& table, const FileOptions& options) {
  return std::make_unique<CsvParser>(table, options);
}

FileOptions with_tabs(FileOptions options) {
  if (options.delimiter == 0) options.delimiter = '\t';
  return options;
}

}  // namespace

extern constexpr TextFormat kCsv{"csv", {}, nullptr, make_parser, infer_csv_schema};

extern constexpr TextFormat kTsv{"tsv",
                                 {},
                                 nullptr,
                                 [](const Table& table, const FileOptions& options) {
                                   return make_parser(table, with_tabs(options));
                                 },
                                 [](TextFile& text, const FileOptions& options) {
                                   return infer_csv_schema(text, with_tabs(options));
                                 }};

}  // namespace hw::connectors
