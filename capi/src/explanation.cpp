#include "capi/src/explanation.hpp"

#include <algorithm>

namespace hw::capi {
namespace {

struct Sizes {
  explicit Sizes(const ExplanationCursor& why) {
    add(why.result(), 1, why.result_parents().size());
    for (std::size_t step = 0; step < why.step_count(); ++step) {
      add(why.step(step), 1, why.step_parents(step).size());
    }
    for (const ExplanationCursor::InputRun& run : why.input_runs()) {
      for (std::size_t i = 0; i < run.numbers.size(); i += run.adjacent()) {
        add(run.input(i), run.adjacent(), 0);
      }
    }
  }

  // For `count` rows from `first` on.
  void add(const RowView& first, std::size_t count, std::size_t parent_count) {
    const Views columns(first.columns, first.stream->columns.size());
    rows += count;
    parents += parent_count;
    cells += count * columns.size();
    text += variable_bytes(columns, first.row, count);
  }

  std::size_t rows = 0;
  std::size_t parents = 0;
  std::size_t cells = 0;
  std::size_t text = 0;
};

// Fills the four arrays of an explanation, which lie end to end.
struct RowWriter {
  RowWriter(const Sizes& sizes, Buffer<char>& memory) {
    const std::size_t size = sizes.rows * sizeof *row + sizes.parents * sizeof *parent +
                             sizes.cells * sizeof *cell + sizes.text;
    memory.reserve(size);
    row = reinterpret_cast<headwater_row*>(memory.extend(size));
    parent = reinterpret_cast<const headwater_row**>(row + sizes.rows);
    cell = reinterpret_cast<headwater_value*>(parent + sizes.parents);
    text = reinterpret_cast<char*>(cell + sizes.cells);
  }

  headwater_row& add(const RowView& from, const headwater_stream* stream) {
    *row = {{stream, from.number, from.partition, 0}, from.time, cell, nullptr, 0};
    for (const ColumnView& column : Views(from.columns, stream->column_count)) {
      *cell++ = copy(column, from.row);
    }
    return *row++;
  }

  headwater_value copy(const ColumnView& column, std::size_t at) {
    const Type type = column.is_null(at) ? Type::null : column.type;
    headwater_value value{static_cast<headwater_type>(type), 0, 0, 0, {text, 0}};
    switch (type) {
      case Type::null:
        break;
      case Type::boolean:
        value.integer = column.at<std::uint8_t>(at);
        break;
      case Type::bigint:
      case Type::timestamp:
        value.integer = column.at<std::int64_t>(at);
        break;
      case Type::real:
        value.real = column.at<double>(at);
        break;
      case Type::text:
      case Type::bytes:
      case Type::decimal:
        value.text.size = column.at<std::string_view>(at).copy(text, std::string_view::npos);
        text += value.text.size;
        break;
    }
    return value;
  }

  headwater_row* row;
  const headwater_row** parent;
  headwater_value* cell;
  char* text;
};

}  // namespace

Explanation::Explanation(const ExplanationCursor& why, StreamCatalog& catalog)
    : headwater_explanation() {
  copy(why, catalog);
}

Explanation::Explanation(const Explanations& explanations, StreamCatalog& catalog)
    : headwater_explanation() {
  ExplanationCursor why;
  why.open(explanations);
  why.next();
  copy(why, catalog);
}

void Explanation::copy(const ExplanationCursor& why, StreamCatalog& catalog) {
  RowWriter writer(Sizes(why), memory_);
  result = writer.row;
  steps = result + 1;
  step_count = why.step_count();
  inputs = steps + step_count;
  input_count = why.input_count();

  const auto add_derived = [&](const RowView& from, const ExplanationCursor::Parents& parents) {
    headwater_row& row = writer.add(from, keep(*from.stream, catalog));
    row.parents = writer.parent;
    row.parent_count = parents.size();
    for (const std::uint32_t step : parents.steps) *writer.parent++ = steps + step;
    for (std::size_t i = 0; i < parents.input_count; ++i) {
      *writer.parent++ = inputs + parents.input(i);
    }
  };
  add_derived(why.result(), why.result_parents());
  for (std::size_t step = 0; step < step_count; ++step) {
    add_derived(why.step(step), why.step_parents(step));
  }
  for (const ExplanationCursor::InputRun& run : why.input_runs()) {
    const headwater_stream* table = keep(*run.table, catalog);
    for (std::size_t i = 0; i < run.numbers.size(); ++i) writer.add(run.input(i), table);
  }
}

const headwater_stream* Explanation::keep(const Stream& stream, StreamCatalog& catalog) {
  const auto& shared = catalog.share(stream);
  if (std::find(streams_.rbegin(), streams_.rend(), shared) == streams_.rend()) {
    streams_.push_back(shared);
  }
  return shared.get();
}

}  // namespace hw::capi

void headwater_explanation_free(headwater_explanation* explanation) {
  delete static_cast<hw::capi::Explanation*>(explanation);
}
