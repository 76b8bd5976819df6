#include "runtime/print/text_printer.hpp"

#include <algorithm>
#include <utility>

namespace hw::print {
namespace {

constexpr std::size_t kShortestList = 3;
constexpr std::size_t kTreeLines = 200;
constexpr std::size_t kCellBytes = 200;
constexpr std::size_t kDeepestIndent = 24;

}  // namespace

TextPrinter::Labels::Labels(const Stream& stream) {
  std::string name;
  append_printable(name, stream.name);
  id = Label(name);
  for (std::size_t index = 0; index < stream.columns.size(); ++index) {
    if (std::cmp_equal(index, stream.time_column)) continue;
    name = columns.empty() ? "  " : " ";
    append_printable(name, stream.columns[index].name);
    columns.push_back({index, Label(name + '=')});
  }
}

void TextPrinter::row(const RowView& row) { line(row, ':'); }

void TextPrinter::explanation(const ExplanationCursor& why) {
  line(why.result(), ':');
  out_.add("  from ");
  count(why.input_count(), " input");
  if (why.step_count() > 0) {
    out_.add(", by ");
    count(why.step_count(), " step");
  }
  out_.add('\n');
  tree(why);
  out_.add('\n');
}

void TextPrinter::count(std::size_t count, std::string_view noun) {
  out_.add_unsigned(count);
  out_.add(noun);
  if (count != 1) out_.add('s');
}

// Depth first, and without recursion, as a tracker's chain of steps can be of any length.
void TextPrinter::tree(const ExplanationCursor& why) {
  is_shown_.assign(why.step_count(), false);
  path_.assign(1, {why.result_parents(), kListLines});
  bool is_shortened = false;
  for (std::size_t printed = 0; !path_.empty();) {
    Level& level = path_.back();
    if (!level.has_more()) {
      path_.pop_back();
      continue;
    }
    const std::size_t size = level.parents.size();
    const std::size_t shown = shown_of(size, level.lines);
    if (level.next == shown || (!shows_all_ && printed >= kTreeLines)) {
      const std::size_t left = size - std::exchange(level.next, size);
      branch();
      out_.add("… ");
      out_.add_unsigned(left);
      out_.add(" more\n");
      is_shortened = true;
      if (printed >= kTreeLines) break;
      continue;
    }

    const std::size_t index = level.next++;
    const std::span<const std::uint32_t> steps = level.parents.steps;
    branch();
    ++printed;
    if (index >= steps.size()) {
      line(why.input(level.parents.input(index - steps.size())), ':');
    } else if (const std::uint32_t step = steps[index]; is_shown_[step]) {
      id(why.step_view(step), 0, step + 1, '#');
      out_.add("  (shown above)\n");
    } else {
      line(why.step(step), '#');
      is_shown_[step] = true;
      path_.push_back({why.step_parents(step), std::max(kShortestList, level.lines / shown)});
    }
  }
  if (is_shortened) out_.add("  (--all shows every row)\n");
}

[[gnu::flatten]] void TextPrinter::branch() {
  out_.add("  ");
  for (std::size_t depth = 0; depth < std::min(path_.size() - 1, kDeepestIndent); ++depth) {
    path_[depth].has_more() ? out_.add("│  ") : out_.add("   ");
  }
  if (path_.size() - 1 > kDeepestIndent) {
    out_.add("[depth ");
    out_.add_unsigned(path_.size());
    out_.add("] ");
  }
  path_.back().has_more() ? out_.add("├─ ") : out_.add("└─ ");
}

void TextPrinter::id(const Stream& stream, std::uint32_t partition, std::uint64_t number,
                     char separator) {
  out_.add(labels_.of(stream).id);
  out_.add_id_suffix(partition, number, separator);
}

[[gnu::flatten, gnu::noinline]] void TextPrinter::line(const RowView& row, char separator) {
  const Labels& labels = labels_.of(*row.stream);
  out_.add(labels.id);
  out_.add_id_suffix(row.partition, row.number, separator);
  if (row.time != kNoTime) {
    out_.add("  ");
    out_.add_time(row.time);
  }
  for (const Labels::Column& column : labels.columns) {
    out_.add(column.name);
    cell(row.columns[column.index], row.row);
  }
  out_.add('\n');
}

inline void TextPrinter::cell(const ColumnView& column, std::size_t row) {
  switch (column.is_null(row) ? Type::null : column.type) {
    case Type::null:
      return out_.add("NULL");
    case Type::boolean:
      return out_.add(column.at<std::uint8_t>(row) != 0 ? "true" : "false");
    case Type::bigint:
      return out_.add_integer(column.at<std::int64_t>(row));
    case Type::real:
      return out_.add_real(column.at<double>(row));
    case Type::decimal:
      return out_.add(column.at<std::string_view>(row));
    case Type::text:
    case Type::bytes:
      return text_or_bytes(column.type, column.at<std::string_view>(row));
    case Type::timestamp:
      return out_.add_time(column.at<Time>(row));
  }
}

void TextPrinter::value(const ColumnView& column, std::size_t row) { cell(column, row); }

[[gnu::noinline]] void TextPrinter::text_or_bytes(Type type, std::string_view whole) {
  const std::string_view start = shows_all_ ? whole : cut_to(whole, kCellBytes);
  if (type == Type::bytes) {
    out_.add_with([&](std::string& to) { append_hex(to, start); });
  } else {
    out_.add('"');
    if (needs_no_escapes(start)) {
      out_.add(start);
    } else {
      out_.add_with([&](std::string& to) { append_printable(to, start, "", "\"\\"); });
    }
    out_.add('"');
  }
  if (start.size() == whole.size()) return;
  out_.add("… (");
  out_.add_unsigned(whole.size());
  out_.add(" bytes)");
}

}  // namespace hw::print
