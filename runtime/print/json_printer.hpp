#pragma once

#include <vector>

#include "runtime/print/label_cache.hpp"
#include "runtime/print/printer.hpp"

namespace hw::print {

// JSON Lines: an object on a line for each row or explanation.
class JsonPrinter final : public Printer {
 public:
  using Printer::Printer;

  void recheck_streams() override { labels_.recheck(); }
  void row(const RowView& row) override;
  void explanation(const ExplanationCursor& why) override;

  // The parts of those, from which a feed's events are made too.
  void string(std::string_view text);
  void time(Time time);
  void id(const Stream& stream, std::uint32_t partition, std::uint64_t number,
          char separator = ':');
  void value(const ColumnView& column, std::size_t row);
  // "id":…,"time":…,"row":{…}
  void members(const RowView& row);
  // All that `explanation` has between its braces.
  void members(const ExplanationCursor& why);
  // "readings:1","readings:2"
  void input_ids(const ExplanationCursor& why);
  // ,"parents":[…],"steps":[…]
  void parents_and_steps(const ExplanationCursor& why);

 private:
  struct Labels {
    explicit Labels(const Stream& stream);

    Label id;                    // "readings
    Label object;                // {"id":"readings
    Label view;                  // ,"view":"readings"
    std::vector<Label> columns;  // "ts": and then ,"meter":
  };

  void inputs(const ExplanationCursor::InputRun& run);
  void time_and_cells(const RowView& row, const Labels& labels);
  void cell(const ColumnView& column, std::size_t row);
  void parents(const ExplanationCursor& why, const ExplanationCursor::Parents& parents);

  LabelCache<Labels> labels_;
};

}  // namespace hw::print
