#pragma once

#include "runtime/provenance/columnar/batch.hpp"
#include "runtime/provenance/model/explanations.hpp"

namespace hw::engine {

// Up to kBatchRows results of one view.
struct Results {
  explicit Results(const Stream& stream) : view(&stream), columns(types_of(stream)) {}

  std::size_t size() const { return times.size(); }
  std::size_t bytes_held() const;
  // Near that, but the same after a restore, so that decisions which rest on it are too.
  std::size_t weight() const;
  bool has_room(const Stream& stream, std::size_t rows) const;

  // Copies the batch's rows. The caller keeps `stored` alive.
  void append(const Batch& batch, std::uint64_t first_number, Refs stored);
  // Lends `into` the results from `first` on. `views` backs its columns.
  void lend(std::size_t first, std::vector<ColumnView>& views, Explanations& into) const;

  const Stream* view;
  Columns columns;
  Buffer<Time> times;
  Buffer<std::uint64_t> numbers;
  Buffer<Ref> refs;  // empty with provenance off
};

}  // namespace hw::engine
