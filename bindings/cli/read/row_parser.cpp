#include "bindings/cli/read/row_parser.hpp"

#include <fmt/core.h>

#include <utility>

#include "bindings/cli/base/text.hpp"

namespace hw::cli {

FileOptions::Format format_of(TextFile& text, const FileOptions& options) {
  using Format = FileOptions::Format;
  while (!text.lines().empty() && trimmed(text.first_line()).empty()) text.skip_line();
  if (options.format != Format::any) return options.format;

  std::string name;
  for (const char byte : text.name()) name += to_lower(byte);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".jsonl") || name.ends_with(".ndjson") || name.ends_with(".json")) {
    return Format::jsonl;
  }
  if (text.lines().empty() && !text.exhausted()) return Format::any;
  const std::string_view start = trimmed(text.first_line());
  return start.starts_with('{') || start.starts_with("[{") || start == "[" ? Format::jsonl
                                                                           : Format::csv;
}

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

}  // namespace hw::cli
