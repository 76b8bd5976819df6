#pragma once

#include "runtime/provenance/columnar/chunk.hpp"
#include "runtime/provenance/model/explanations.hpp"

namespace hw::engine {

// Copies the cells of stored rows to their streams' columns, as many at once as lie in one chunk.
class CellGatherer {
 public:
  using Cells = std::vector<Explanations::Cells>;

  void add(RowLocation at, Cells& into) {
    if (at.chunk != chunk_) flush(into);
    chunk_ = at.chunk;
    rows_.push_back(at.row);
    if (chunk_->store.has_text) text_bytes += variable_bytes(chunk_->columns(), at.row);
  }

  // Must come before any row is released.
  void flush(Cells& into) {
    if (rows_.empty()) return;
    const Store& store = chunk_->store;
    auto cells = std::find_if(into.begin(), into.end(),
                              [&](const auto& each) { return each.stream == store.stream; });
    if (cells == into.end()) cells = into.insert(cells, {store.stream, Columns(store.types)});
    cells->columns.append(chunk_->columns(), rows_);
    rows_.clear();
  }

  std::size_t text_bytes = 0;  // in the rows that were added

 private:
  const Chunk* chunk_ = nullptr;
  Buffer<std::uint32_t> rows_;
};

}  // namespace hw::engine
