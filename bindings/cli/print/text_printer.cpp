#include <fmt/core.h>

#include <algorithm>
#include <headwater/feed.hpp>
#include <utility>
#include <vector>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/print/printer.hpp"
#include "bindings/cli/print/values.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::cli {
namespace {

using headwater::view;

// A result's parents may fill so many lines, which their own lists then share.
constexpr std::size_t kListLines = 25;
constexpr std::size_t kShortestList = 3;
constexpr std::size_t kTreeLines = 200;
constexpr std::size_t kCellBytes = 200;
constexpr std::size_t kDeepestIndent = 24;

class TextPrinter final : public Printer {
 public:
  TextPrinter(Output& output, bool all) : output_(output), out_(output.text()), all_(all) {}

  void row(const headwater_row& row) override {
    append_row(row, false);
    output_.end_line();
  }

  void explanation(const headwater_explanation& why) override {
    row(*why.result);
    print_tree(why);
    output_.end_line();
  }

  void event(const headwater_event& raw) override {
    const headwater::Event event(raw);
    switch (event.kind()) {
      case HEADWATER_EVENT_STREAM:
        return print_stream(event.stream());
      case HEADWATER_EVENT_INPUTS:
        return print_rows("input     ", event.rows());
      case HEADWATER_EVENT_RESULT:
        out_ += "result    ";
        row(*raw.explanation->result);
        return print_ids("          from ", event.explanation().inputs());
      case HEADWATER_EVENT_EXPIRED:
        return print_ids("expired   ", event.rows());
      case HEADWATER_EVENT_WATERMARK:
        return print_line("watermark " + format_time(raw.time));
      case HEADWATER_EVENT_REJECTED:
        return print_line(fmt::format("rejected  {} of {} so far: {}", counted(raw.count, "row"),
                                      event.stream().name(), reason_name(raw.reason)));
      case HEADWATER_EVENT_SNAPSHOT:
        print_line("snapshot  " + counted(raw.row_count, "live input"));
        return print_rows("live      ", event.rows());
      case HEADWATER_EVENT_END:
        return print_line("end");
      case HEADWATER_EVENT_GAP:
        return print_line(fmt::format("gap       {}", view(raw.message)));
      case HEADWATER_EVENT_MISSING:
        return print_line(fmt::format(
            "missing   a restart may have lost rows of {}{} from {} {}", event.stream().name(),
            raw.partition == 0 ? "" : fmt::format(".{}", raw.partition),
            raw.time == HEADWATER_NO_TIME ? "the start" : format_time(raw.time),
            raw.end_time == HEADWATER_NO_TIME ? "on" : "to " + format_time(raw.end_time)));
      case HEADWATER_EVENT_PREDECESSOR:
        return print_line(
            fmt::format("follows   run {}, whose live inputs are void", view(raw.predecessor)));
      default:
        return;
    }
  }

 private:
  // A row whose parents are being listed.
  struct Level {
    const headwater_row* row;
    std::size_t lines;
    std::size_t next = 0;
  };

  std::size_t shown_of(std::size_t count, std::size_t lines) const {
    return all_ || count <= lines ? count : lines - 1;
  }

  void print_tree(const headwater_explanation& why) {
    print_line(fmt::format("  from {}{}", counted(why.input_count, "input"),
                           why.step_count == 0 ? "" : ", by " + counted(why.step_count, "step")));
    std::vector<bool> seen(why.step_count);
    std::vector<Level> path{{why.result, kListLines}};
    bool shortened = false;
    for (std::size_t printed = 0; !path.empty();) {
      auto& [row, lines, next] = path.back();
      if (next == row->parent_count) {
        path.pop_back();
        continue;
      }
      const std::size_t shown = shown_of(row->parent_count, lines);
      if (next == shown || (!all_ && printed >= kTreeLines)) {
        const std::size_t left = row->parent_count - std::exchange(next, row->parent_count);
        append_branch(path);
        print_line(fmt::format("… {} more", left));
        shortened = true;
        if (printed >= kTreeLines) break;
        continue;
      }

      const headwater_row& parent = *row->parents[next++];
      const bool step = is_step(parent, why);
      append_branch(path);
      if (step && seen[&parent - why.steps]) {
        append_id(parent.id, true);
        out_ += "  (shown above)";
      } else {
        append_row(parent, step);
        if (step) {
          seen[&parent - why.steps] = true;
          path.push_back({&parent, std::max(kShortestList, lines / shown)});
        }
      }
      output_.end_line();
      ++printed;
    }
    if (shortened) print_line("  (--all shows every row)");
  }

  void append_branch(const std::vector<Level>& path) {
    const auto goes_on = [](const Level& level) { return level.next < level.row->parent_count; };
    out_ += "  ";
    for (std::size_t depth = 0; depth < std::min(path.size() - 1, kDeepestIndent); ++depth) {
      out_ += goes_on(path[depth]) ? "│  " : "   ";
    }
    if (path.size() - 1 > kDeepestIndent) out_ += fmt::format("[depth {}] ", path.size());
    out_ += goes_on(path.back()) ? "├─ " : "└─ ";
  }

  void append_id(const headwater_id& id, bool step) {
    append_printable(out_, view(id.stream->name));
    append_id_suffix(out_, id, step);
  }

  void append_row(const headwater::Row row, bool step) {
    append_id(row->id, step);
    if (row->time != HEADWATER_NO_TIME) append_time(out_ += "  ", row->time);
    out_ += ' ';
    for (std::size_t column = 0; column < row.values().size(); ++column) {
      if (std::cmp_equal(column, row.stream()->time_column)) continue;
      append_printable(out_ += ' ', view(row.stream().columns()[column].name));
      out_ += '=';
      append_cell(row->values[column]);
    }
    if (out_.ends_with(' ')) out_.pop_back();
  }

  void append_cell(const headwater_value& value) {
    if (value.type == HEADWATER_NULL) {
      out_ += "NULL";
    } else if (value.type == HEADWATER_TEXT || value.type == HEADWATER_BYTEA) {
      const std::string_view whole = view(value.text);
      const std::string_view start = all_ ? whole : cut_to(whole, kCellBytes);
      if (value.type == HEADWATER_BYTEA) {
        append_hex(out_, start);
      } else {
        append_printable(out_ += '"', start, "", "\"\\");
        out_ += '"';
      }
      if (start.size() < whole.size()) out_ += fmt::format("… ({} bytes)", whole.size());
    } else {
      append_plain(out_, value);
    }
  }

  void print_line(std::string_view line) {
    append_printable(out_, line);
    output_.end_line();
  }

  void print_stream(headwater::Stream stream) {
    std::string columns;
    for (const headwater_field& column : stream.columns()) {
      columns += fmt::format("{}{} {}", columns.empty() ? "" : ", ", view(column.name),
                             type_name(column.type));
    }
    print_line(fmt::format("stream    {} ({})", stream.name(), columns));
  }

  void print_rows(std::string_view label, headwater::Rows rows) {
    const std::size_t shown = shown_of(rows.size(), kListLines);
    for (std::size_t at = 0; at < shown; ++at) {
      out_ += label;
      row(*rows[at]);
    }
    if (shown < rows.size()) print_line(fmt::format("{}… {} more", label, rows.size() - shown));
  }

  void print_ids(std::string_view label, headwater::Rows rows) {
    const std::size_t shown = shown_of(rows.size(), kListLines);
    out_ += label;
    for (std::size_t at = 0; at < shown; ++at) {
      if (at > 0) out_ += ' ';
      append_id(rows[at]->id, false);
    }
    print_line(shown < rows.size() ? fmt::format(" … {} more", rows.size() - shown) : "");
  }

  Output& output_;
  std::string& out_;
  bool all_;
};

}  // namespace

std::unique_ptr<Printer> text_printer(Output& output, bool all) {
  return std::make_unique<TextPrinter>(output, all);
}

}  // namespace hw::cli
