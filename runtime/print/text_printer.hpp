#pragma once

#include <vector>

#include "runtime/print/label_cache.hpp"
#include "runtime/print/printer.hpp"

namespace hw::print {

// Text for people: a line for each row, and a result's ancestors as a tree below it.
class TextPrinter final : public Printer {
 public:
  // The lines that one list may fill. A result's parents share theirs with their own parents.
  static constexpr std::size_t kListLines = 25;

  // With `shows_all`, long lists and cells are not shortened.
  TextPrinter(OutputBuffer& out, bool shows_all) : Printer(out), shows_all_(shows_all) {}

  void recheck_streams() override { labels_.recheck(); }
  void row(const RowView& row) override;
  void explanation(const ExplanationCursor& why) override;

  // The parts of those, from which a feed's events are made too.
  void id(const Stream& stream, std::uint32_t partition, std::uint64_t number,
          char separator = ':');
  void value(const ColumnView& column, std::size_t row);
  // How many of a list's items fit in its lines, the last of which may have to count the rest.
  std::size_t shown_of(std::size_t count, std::size_t lines = kListLines) const {
    return shows_all_ || count <= lines ? count : lines - 1;
  }

 private:
  struct Labels {
    struct Column {
      std::size_t index;
      Label name;  // with a space before it, and '=' after
    };

    explicit Labels(const Stream& stream);

    Label id;
    std::vector<Column> columns;  // all but a table's event time
  };

  // A row whose parents are being listed.
  struct Level {
    bool has_more() const { return next < parents.size(); }

    ExplanationCursor::Parents parents;
    std::size_t lines;
    std::size_t next = 0;
  };

  void line(const RowView& row, char separator);
  void cell(const ColumnView& column, std::size_t row);
  void text_or_bytes(Type type, std::string_view whole);
  void count(std::size_t count, std::string_view noun);
  void tree(const ExplanationCursor& why);
  void branch();

  bool shows_all_;
  LabelCache<Labels> labels_;
  std::vector<Level> path_;     // from the result down to the row whose parents are next
  std::vector<bool> is_shown_;  // by step
};

}  // namespace hw::print
