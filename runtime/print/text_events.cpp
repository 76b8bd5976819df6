#include <fmt/core.h>

#include "runtime/print/event_printer.hpp"

namespace hw::print {
namespace {

// A line or a few for each event, with its kind in a column at the left.
class TextEvents final : public EventPrinter {
 public:
  explicit TextEvents(TextPrinter& text) : text_(text), out_(text.out()) {}

  void stream(const Stream& stream, std::string_view /*run*/) override {
    std::string columns;
    for (const Field& column : stream.columns) {
      columns +=
          fmt::format("{}{} {}", columns.empty() ? "" : ", ", column.name, column.type_text());
    }
    line(fmt::format("stream    {} ({})", stream.name, columns));
  }

  void inputs(const Inputs& inputs) override { rows("input     ", inputs); }

  void result(const ExplanationCursor& why) override {
    out_.add("result    ");
    text_.row(why.result());
    ids("          from ", why.input_count(), [&](std::size_t position) {
      const ExplanationCursor::InputRun& run = why.run_of(position);
      text_.id(*run.table, run.partition, run.numbers[position - run.first_position]);
    });
  }

  void expired(const Inputs& inputs) override {
    ids("expired   ", inputs.count, [&](std::size_t /*position*/) {
      const RowView input = inputs.next();
      text_.id(*input.stream, input.partition, input.number);
    });
  }

  void watermark(Time time) override { line("watermark " + format_time(time)); }

  void rejected(const Stream& stream, Reason reason, std::uint64_t count) override {
    line(fmt::format("rejected  {} of {} so far: {}", counted(count, "row"), stream.name,
                     reason_name(static_cast<std::uint32_t>(reason))));
  }

  void snapshot(const Inputs& live, std::string_view /*run*/) override {
    line("snapshot  " + counted(live.count, "live input"));
    rows("live      ", live);
  }

  void end(std::string_view /*run*/) override { line("end"); }

  void gap(std::string_view message, std::uint64_t /*frames*/) override {
    line(fmt::format("gap       {}", message));
  }

  void missing(const Stream& table, std::uint32_t partition, Time from, Time to) override {
    line(fmt::format("missing   {} of {}{} from {} {}",
                     table.kind == StreamKind::table ? "a restart may have lost rows"
                                                     : "there may be a gap in the results",
                     table.name, partition == 0 ? "" : fmt::format(".{}", partition),
                     from == kNoTime ? "the start" : format_time(from),
                     to == kNoTime ? "on" : "to " + format_time(to)));
  }

  void predecessor(std::string_view /*run*/, std::string_view predecessor) override {
    line(fmt::format("follows   run {}, whose live inputs are void", predecessor));
  }

  void changed(std::string_view sql, Time watermark) override {
    line(fmt::format(
        "changed   {} the query is",
        watermark == kNoTime ? "from the start" : "from watermark " + format_time(watermark)));
    while (!sql.empty()) {
      std::string_view text = sql.substr(0, sql.find('\n'));
      sql.remove_prefix(std::min(text.size() + 1, sql.size()));
      if (text.ends_with('\r')) text.remove_suffix(1);
      line(text.empty() ? "" : fmt::format("          {}", text));
    }
  }

 private:
  void line(std::string_view text) {
    out_.add_with([&](std::string& to) { append_printable(to, text); });
    out_.add('\n');
    out_.flush_if_large();
  }

  void rows(std::string_view label, const Inputs& inputs) {
    const std::size_t shown = text_.shown_of(inputs.count);
    for (std::size_t i = 0; i < shown; ++i) {
      out_.add(label);
      text_.row(inputs.next());
      out_.flush_if_large();
    }
    if (shown < inputs.count) line(fmt::format("{}… {} more", label, inputs.count - shown));
  }

  template <class AddId>
  void ids(std::string_view label, std::size_t count, const AddId& add_id) {
    const std::size_t shown = text_.shown_of(count);
    out_.add(label);
    for (std::size_t position = 0; position < shown; ++position) {
      if (position > 0) out_.add(' ');
      add_id(position);
    }
    line(shown < count ? fmt::format(" … {} more", count - shown) : "");
  }

  TextPrinter& text_;
  OutputBuffer& out_;
};

}  // namespace

std::unique_ptr<EventPrinter> events_of(TextPrinter& printer) {
  return std::make_unique<TextEvents>(printer);
}

}  // namespace hw::print
