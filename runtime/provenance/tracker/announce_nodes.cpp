#include "runtime/provenance/tracker/announce_nodes.hpp"

#include <vector>

#include "runtime/provenance/tracker/cells.hpp"

namespace hw::tracker {

void announce_nodes(std::span<AncestryNode* const> inputs, const StreamRegistry& streams,
                    Announcer& announcer) {
  // Bounds the copy, however long the rows are.
  constexpr std::size_t kMostText = 1 << 20;
  std::vector<Value> row;
  for (auto input = inputs.begin(); input != inputs.end();) {
    const StreamPartition& table = streams.partition_of(**input);
    Buffer<std::uint64_t> numbers;
    Columns columns(types_of(*table.stream));
    std::size_t text = 0;
    do {
      numbers.push_back((*input)->number);
      read_cells(**input, *table.stream, row);
      for (std::size_t column = 0; column < row.size(); ++column) {
        columns[column].append(row[column]);
        text += row[column].bytes.size();
      }
      ++input;
    } while (input != inputs.end() && (*input)->partition_id == table.id &&
             numbers.size() < kBatchRows && text < kMostText);
    announcer.announce(announcer.partition(*table.stream, table.partition), columns.views(),
                       {numbers.data()}, first_rows(numbers.size()));
  }
  announcer.send_inputs();
}

}  // namespace hw::tracker
