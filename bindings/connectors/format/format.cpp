#include "bindings/connectors/format/format.hpp"

#include <fmt/core.h>

#include <utility>

#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/text.hpp"

namespace hw::connectors {

void reject_line(LineBuffer& text, RowBatch& batch, Problem problem) {
  batch.reject(
      {batch.next_number(), text.line(), std::move(problem), std::string(text.first_line())});
  text.skip_line();
}

void fail_as_overlong(const LineBuffer& text) {
  fail("{}, line {}: longer than the limit of {} MiB", text.name(), text.line(),
       kMostRowBytes >> 20);
}

void reject_overlong_line(LineBuffer& text, RowBatch& batch) {
  if (batch.room() == 0 || !text.lines().empty() || text.ended() || !text.exhausted()) return;
  batch.reject({batch.next_number(),
                text.line(),
                {fmt::format("the row is longer than the limit of {} MiB", kMostRowBytes >> 20)},
                std::string(cut_to(text.first_line(), 1024))});
  text.skip_line();
}

}  // namespace hw::connectors
