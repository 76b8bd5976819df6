#pragma once

#include <optional>
#include <span>
#include <vector>

#include "capi/src/arrow/exported.hpp"
#include "runtime/provenance/model/explanation_cursor.hpp"

namespace hw::capi {

// Gathers explanations of one view in the layout that headwater_pipeline_why_arrow describes.
class ArrowExplanations {
 public:
  // Each stream gets a list, whether or not a result has rows of it. They are in order of index.
  explicit ArrowExplanations(std::span<const Stream> streams);

  void add(const ExplanationCursor& why);
  // Call it once.
  ExportedArray finish(const Stream& view);

 private:
  // The results, or the steps or inputs of one stream. Each kind leaves some members empty.
  struct Rows {
    explicit Rows(const Stream& of) : stream(&of), cells(types_of(of)) {}

    void add_cells(const RowView& first, std::size_t count);
    void add_derived(const RowView& row, const ExplanationCursor::Parents& parents);
    ExportedArray export_times() const;
    ExportedArray export_cells() const;
    ExportedArray export_lists() const;

    const Stream* stream;
    std::size_t size = 0;
    Buffer<std::uint32_t> ends;  // by result
    Buffer<std::uint32_t> positions;
    Buffer<std::uint32_t> partitions;
    Buffer<std::uint64_t> numbers;
    Buffer<Time> times;
    Columns cells;
    Lists<std::uint32_t> parent_steps;
    Lists<std::uint32_t> parent_inputs;
  };

  ExportedArray export_ancestors(std::string_view name, bool are_inputs);

  std::optional<Rows> results_;
  std::vector<Rows> ancestors_;  // by stream
};

}  // namespace hw::capi
