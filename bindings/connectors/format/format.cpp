#include "bindings/connectors/format/format.hpp"

#include <fmt/core.h>

#include <utility>

#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {

void reject_line(TextFile& text, RowBatch& batch, Problem problem) {
  batch.reject(
      {batch.next_number(), text.line(), std::move(problem), std::string(text.first_line())});
  text.skip_line();
}

void reject_overlong_line(TextFile& text, RowBatch& batch) {
  if (batch.room() == 0 || !text.lines().empty() || text.ended() || !text.exhausted()) return;
  batch.reject({batch.next_number(),
                text.line(),
                {fmt::format("the row is longer than the limit of {} MiB", kMostRowBytes >> 20)},
                std::string(cut_to(text.first_line(), 1024))});
  text.skip_line();
}

}  // namespace hw::connectors
