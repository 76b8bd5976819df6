#include "runtime/provenance/tracker/announcer.hpp"

#include <algorithm>
#include <vector>

#include "runtime/provenance/tracker/cells.hpp"

namespace hw::tracker {

void send_inputs(std::span<Node* const> inputs, const Catalog& catalog, GraphListener& listener) {
  // Bounds the copy, however many rows there are and however long.
  constexpr std::size_t kMostText = 1 << 20;
  std::vector<Value> row;
  for (auto input = inputs.begin(); input != inputs.end();) {
    const Source& source = catalog.source_of(**input);
    std::vector<std::uint64_t> numbers;
    std::vector<Column> columns;
    columns.reserve(source.stream->columns.size());
    for (const Field& field : source.stream->columns) columns.emplace_back(field.type);

    std::size_t text = 0;
    do {
      numbers.push_back((*input)->number);
      row.clear();
      read_cells(**input, *source.stream, row);
      for (std::size_t column = 0; column < row.size(); ++column) {
        columns[column].append(row[column]);
        text += row[column].bytes.size();
      }
      ++input;
    } while (input != inputs.end() && (*input)->source == source.id &&
             numbers.size() < kBatchRows && text < kMostText);

    std::vector<ColumnView> views(columns.size());
    std::ranges::transform(columns, views.begin(), &Column::view);
    listener.on_inputs(*source.stream, source.partition, numbers, views);
  }
}

void send_expired(std::span<InputId> ids, Catalog& catalog, GraphListener& listener) {
  std::ranges::sort(ids);
  const auto end = std::unique(ids.begin(), ids.end());
  std::vector<std::uint64_t> numbers;
  for (auto id = ids.begin(); id != end;) {
    const InputId& first = *id;
    numbers.clear();
    for (; id != end && id->stream == first.stream && id->partition == first.partition; ++id) {
      numbers.push_back(id->number);
    }
    listener.on_expired(*catalog.stream(first.stream), first.partition, numbers);
  }
}

}  // namespace hw::tracker
