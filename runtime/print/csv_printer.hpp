#pragma once

#include <optional>

#include "runtime/print/label_cache.hpp"
#include "runtime/print/printer.hpp"

namespace hw::print {

// CSV that is safe to open in a spreadsheet: a line for each result, with the ids of its inputs in
// the last cell.
class CsvPrinter final : public Printer {
 public:
  using Printer::Printer;

  void recheck_streams() override { labels_.recheck(); }
  void header(const Stream& view, bool is_explained) override;
  void row(const RowView& row) override;
  void explanation(const ExplanationCursor& why) override;

 private:
  // A stream's name as it stands in a cell of ids.
  struct Labels {
    explicit Labels(const Stream& stream);

    Label name;
    bool needs_quotes;
    bool looks_like_formula;
  };

  struct Header {
    std::string view;
    std::vector<Field> columns;
    bool is_explained;
  };

  void cells(const RowView& row);
  void cell(const ColumnView& column, std::size_t row);
  void text(std::string_view text);

  LabelCache<Labels> labels_;
  std::optional<Header> header_;  // once it has been printed
};

}  // namespace hw::print
